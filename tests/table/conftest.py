from uuid import uuid4

import pytest

CLAIMS = """\
Claims in 2025,,,,,,
,,,,,,
Ref,Filed,Employee,Dept,Amount,Approved,Note
C-101,3 Jan 2025,Ada Obi,Sales,"$1,200.50",yes,Hotel in Leeds
C-102,17 Jan 2025,Ben Roth,Support,$80.00,no,Taxi
C-103,2 Feb 2025,Ada Obi,Sales,$45.25,yes,Taxi to airport
,,,,,,
C-104,20 Feb 2025,Cleo Marsh,Design,$310.00,yes,Monitor
C-105,14 Mar 2025,Ben Roth,Support,n/a,no,Lunch
C-106,30 Apr 2025,Ada Obi,Sales,$99.25,no,Hotel in York
Total,,,,"$1,735.00",,
"""
STOCK = "品名,类别,库存,单价\n红茶,饮料,12,8.5\n绿茶,饮料,30,6\n饼干,零食,7,12\n薯片,零食,0,9\n"


def last(assistant, said, **options):
    conversation = uuid4().hex
    return [assistant.ask(message, conversation=conversation, **options) for message in said.split(" >> ")][-1]


@pytest.fixture(scope="module")
def books(shared_assistant, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, text in {"claims.csv": CLAIMS, "库存.csv": STOCK}.items():
        (folder / name).write_text(text)
        shared_assistant.knowledge.add(folder / name, collection="books")
    return shared_assistant
