import uuid

import pytest

LEASE = """# Rent

The flat at 9 Osier Lane costs £985 a month. The rent is due on the third of each month.

# Pets

Tenants may keep one cat or two rabbits. Dogs are not allowed in the building.

# Repairs

The landlord repairs the boiler within two days. Call Mr Okonjo about a leak.
"""


class Visitor:
    """Somebody new, with a conversation and uploads of their own."""

    def __init__(self, assistant, folder):
        self.assistant, self.folder, self.user = assistant, folder, uuid.uuid4().hex

    def upload(self, name="lease.md", text=LEASE, collection=None):
        (self.folder / "upload").write_text(text, encoding="utf-8")
        self.assistant.knowledge.add(self.folder / "upload", name=name, collection=collection, user=self.user)
        return self

    def ask(self, message, **options):
        return self.assistant.begin(message, conversation="c", user=self.user, **options).result()

    def tools(self, message):
        return [call.tool for call in self.assistant.route(message, user=self.user).calls]


@pytest.fixture
def visitor(shared_assistant, tmp_path):
    return Visitor(shared_assistant, tmp_path)
