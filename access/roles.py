"""The three roles of DQS. Each may do all that the one before it may."""

from django.db import models


class Role(models.TextChoices):
    OPERATOR = "operator", "Operator"
    EDITOR = "editor", "Editor"
    ADMINISTRATOR = "administrator", "Administrator"


DUTIES = {
    Role.OPERATOR: "uploads tables, and runs and reviews projects",
    Role.EDITOR: "runs and reviews projects, and changes and publishes knowledge bases",
    Role.ADMINISTRATOR: "sees and may change everything, manages users and connections, and may stop any run",
}
