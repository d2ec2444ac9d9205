"""The members of a project, table, stored index or knowledge base."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from access.models import Shared, User, is_seen
from matching.models import Project
from matchwell.team import sharing
from tabular.errors import InputError


def page(request: HttpRequest, pk: int, model: type[Shared]) -> HttpResponse:
    thing = get_object_or_404(model, pk=pk)
    if request.method == "POST":
        try:
            _act(request, thing)
        except InputError as error:
            messages.error(request, str(error))
        return redirect(request.path if is_seen(thing) else "home")
    members, needs = list(thing.members.all()), sharing.needs(thing)
    readers = {each: set(sharing.readers(each)) for each in needs}
    context = {
        "thing": thing,
        "rows": [(user, [each for each in needs if user.is_active and user not in readers[each]]) for user in members],
        "others": [user for user in User.objects.filter(is_active=True) if user not in members],
        "needs": needs,
        "is_project": isinstance(thing, Project),
        "section": model._meta.app_label,
    }
    return render(request, "team/members.html", context)


def _act(request: HttpRequest, thing: Shared) -> None:
    def named(field: str) -> list[User]:
        return [user for user in User.objects.all() if str(user.pk) in request.POST.getlist(field)]

    if leaving := named("remove"):
        sharing.remove(thing, leaving[0])
        messages.success(request, f"{leaving[0]} is no longer a member.")
    elif joining := named("add"):
        sharing.add(thing, joining, with_needs="with_needs" in request.POST)
        messages.success(request, f"Added {', '.join(map(str, joining))}.")
    else:
        raise InputError("Tick at least one user first.")
