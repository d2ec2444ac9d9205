"""Using the pages through Django's client, as a browser would."""

from html import unescape

from django.forms import CheckboxInput


def opened(client, url):
    """What a browser would post from the page's form if nothing were changed."""
    form = client.get(url).context["form"]
    forms = [form]
    for rows in [form.elements] if hasattr(form, "elements") else getattr(form, "formsets", {}).values():
        forms += [rows.management_form, *rows]
    fields = [field for each in forms for field in each]
    ticked = [field for field in fields if field.value() or not isinstance(field.field.widget, CheckboxInput)]
    return {field.html_name: "" if field.value() is None else field.value() for field in ticked}


def text(response):
    return unescape(response.content.decode())
