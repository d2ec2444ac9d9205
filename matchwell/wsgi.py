"""The web application, for any WSGI server."""

from django.core.handlers.wsgi import WSGIHandler

from matchwell.startup import start_django

start_django()
application = WSGIHandler()
