"""Django's admin, with Wagtail if that is installed. An Authorization header makes one the administrator."""

import os
import sys
from importlib.util import find_spec

SECRET_KEY, DEBUG, ALLOWED_HOSTS, USE_TZ = "made-up", True, ["127.0.0.1"], True
ROOT_URLCONF, STATIC_URL, SITE_ID = "django_site", "/static/", 1
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": os.environ["DATABASE"]}}
WAGTAIL_SITE_NAME, WAGTAILADMIN_BASE_URL = "Nursery", "http://127.0.0.1"
WAGTAIL_GRAVATAR_PROVIDER_URL, WAGTAIL_ENABLE_UPDATE_CHECK = None, False
WAGTAIL_ENABLE_WHATS_NEW_BANNER = False
_WAGTAIL = ("contrib.redirects", "sites", "users", "documents", "images", "search", "admin")
_DJANGO = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles", "sites", "flatpages")
INSTALLED_APPS = [f"django.contrib.{each}" for each in _DJANGO]
if find_spec("wagtail"):
    INSTALLED_APPS[:0] = [*(f"wagtail.{each}" for each in _WAGTAIL), "wagtail", "taggit", "django_filters"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_site.as_administrator",
    "django.contrib.messages.middleware.MessageMiddleware",
]
_PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": _PROCESSORS},
    }
]


def as_administrator(respond):
    from django.contrib.auth.models import User

    def middleware(request):
        if "Authorization" in request.headers:
            request.user, _ = User.objects.get_or_create(username="admin", is_staff=True, is_superuser=True)
        return respond(request)

    return middleware


def __getattr__(name):
    if name != "urlpatterns":
        raise AttributeError(name)
    from django.contrib import admin
    from django.urls import include, path

    wagtail = {"cms/": "wagtail.admin.urls", "site/": "wagtail.urls"} if find_spec("wagtail") else {}
    return [path("admin/", admin.site.urls), *(path(start, include(urls)) for start, urls in wagtail.items())]


if __name__ == "__main__":
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "django_site"
    execute_from_command_line(sys.argv)
