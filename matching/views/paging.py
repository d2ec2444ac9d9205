"""Paging through a frame."""

import polars as pl
from django.core.paginator import Page, Paginator
from django.http import HttpRequest


def paged(request: HttpRequest, frame: pl.DataFrame, size: int) -> tuple[Page[int], pl.DataFrame]:
    page = Paginator(range(len(frame)), size).get_page(request.GET.get("page"))
    return page, frame.slice((page.number - 1) * size, size)
