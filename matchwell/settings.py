"""Django's and Celery's settings. docs/running.md describes every MATCHWELL_ variable. Reading these writes nothing."""

import sqlite3
from datetime import timedelta
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit
from zlib import crc32

import dj_database_url
from django.utils.csp import CSP

from matchwell import data_folder, environment

DATA_DIR = data_folder.location()
MEDIA_ROOT = DATA_DIR
DATABASE_URL = environment.service_url("MATCHWELL_DATABASE_URL", ["postgresql", "postgres"], "psycopg")
REDIS_URL = environment.service_url("MATCHWELL_REDIS_URL", ["redis", "rediss"], "redis")
SITE_URL = environment.site_url("MATCHWELL_URL")
TIME_ZONE = environment.time_zone("MATCHWELL_TIME_ZONE")
SECRET_KEY = environment.text("MATCHWELL_SECRET_KEY") or data_folder.key()
WARM_UP = environment.choice("MATCHWELL_WARM_UP", ["on", "off"]) == "on"
WORKER_THREADS = environment.count("MATCHWELL_WORKER_THREADS", 0) or None
LEASE = timedelta(seconds=environment.count("MATCHWELL_LEASE_SECONDS", 60))
LOG_LEVEL = environment.choice("MATCHWELL_LOG_LEVEL", ["warning", "error", "info", "debug"]).upper()

SQLITE_FILE = DATA_DIR / "matchwell.sqlite3"
DATABASES = {
    "default": dj_database_url.parse(DATABASE_URL, conn_max_age=60, conn_health_checks=True)
    if DATABASE_URL
    else {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": SQLITE_FILE,
        # A transaction that starts as a read fails at once, without waiting, when it later meets another writer.
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA secure_delete = ON"},
        "CONN_MAX_AGE": 60,
    }
}
DATABASE_ROUTERS = ["matchwell.guards.KnowledgeRouter"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

QUEUE_FILE = DATA_DIR / "queue.sqlite3"
CELERY_BROKER_URL = REDIS_URL or "sqla+sqlite:///queue"
if not REDIS_URL:
    # The path stays out of the URL, which Celery would cut at a ; in a folder's name.
    _connect = partial(sqlite3.connect, QUEUE_FILE, timeout=30, check_same_thread=False)
    CELERY_BROKER_TRANSPORT_OPTIONS = {"creator": _connect}
CELERY_TASK_IGNORE_RESULT = True  # A run's state is in the database.
CELERY_WORKER_POOL = "threads"  # Polars deadlocks after a fork, and Windows has none.
CELERY_WORKER_CONCURRENCY = environment.count("MATCHWELL_WORKER_JOBS", 2)
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_DISABLE_PREFETCH = bool(REDIS_URL)  # Or a busy worker holds jobs that an idle one could start.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None

INSTALLED_APPS = [
    "matchwell",
    "matching",
    "kb",
    "tabular",
    "access",
    "ninja",  # For the assets of the API's documentation, which it would otherwise take from a CDN.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "matchwell.middleware.keep_private",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "matchwell.guards.ViewerMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
# Only our own script files run, whatever a cell holds. Inline styles stay, as they give bars their lengths.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],
    "img-src": [CSP.SELF, "data:"],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}
ROOT_URLCONF = "matchwell.urls"
WSGI_APPLICATION = "matchwell.wsgi.application"

_package = Path(__file__).resolve().parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_package / "templates", _package.parent / "templates"],  # In a wheel, and in a checkout.
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.contrib.humanize.templatetags.humanize", "matchwell.templatetags.team"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
USE_I18N = False

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Assets are served from the package, so there is nothing to collect.
WHITENOISE_MAX_AGE = 0  # Their names carry no version, so browsers must ask whether they changed.
WHITENOISE_IMMUTABLE_FILE_TEST = r"\.woff2$"  # But text would flicker while they asked about the fonts.

AUTH_USER_MODEL = "access.User"
_validators = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_validators}.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": f"{_validators}.CommonPasswordValidator"},
    {"NAME": f"{_validators}.NumericPasswordValidator"},
    {"NAME": f"{_validators}.UserAttributeSimilarityValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if SITE_URL:
    _host = urlsplit(SITE_URL).hostname or ""
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
# Cookies ignore ports, so one name would clash with any other Matchwell or Django site on this machine.
SESSION_COOKIE_NAME = f"matchwell_session_{crc32(bytes(DATA_DIR)):x}"
CSRF_COOKIE_NAME = "matchwell_csrf"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SITE_URL.startswith("https://")
# A day, because it binds every port of the host name. Browsers preload no name for less than a year.
SECURE_HSTS_SECONDS = 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

# A domain's synonyms arrive as one form field, and a wide table's form has several fields per column.
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"terminal": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["terminal"], "level": LOG_LEVEL},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},  # Its warnings are pages not found, and would log sign-in links.
        "waitress.queue": {"level": "ERROR"},
        "numba": {"level": "WARNING"},
    },
}
