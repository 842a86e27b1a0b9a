import json
import os
from pathlib import Path
from unittest import mock

import pytest

from agent import Settings
from agent.cli import main
from agent.labelled import read_labelled

TOOLS = ["calculator", "time", "llm"]


@pytest.fixture(autouse=True)
def own_environment():
    with mock.patch.dict(os.environ):  # The command loads .env into it.
        yield


def test_ask_prints_the_answer_or_the_record(capsys):
    assert main(["ask", "17*23"]) == 0
    assert "391" in capsys.readouterr().out
    assert main(["ask", "1/0", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["results"][0]["ok"] is False


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SWITCHBOARD_ROUTER", "psychic"),
        ("SWITCHBOARD_MODEL_OPTIONS", "{oops"),
        ("SWITCHBOARD_MODEL_OPTIONS", "[1]"),
        ("SWITCHBOARD_PUBLIC", "perhaps"),
        ("SWITCHBOARD_DATA_DIR", ".env"),
        ("SWITCHBOARD_REDIS_URL", "http://user:hunter2@127.0.0.1"),
        ("SWITCHBOARD_LOGINS", "hunter2"),
        ("OPENAI_BASE_URL", "localhost:11434"),
    ],
)
def test_a_wrong_setting_stops_the_start_with_one_line_that_names_it(capsys, name, value):
    os.environ.pop(name, None)
    Path(".env").write_text(f"{name}={value}\n")
    assert main([]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert name in line
    assert "hunter2" not in line


def test_index_adds_a_folder_and_names_what_it_refuses(capsys):
    Path("notes/deep").mkdir(parents=True)
    Path("notes/deep/boat.md").write_text("The dinghy Marigold is moored at berth 61.")
    Path("notes/empty.txt").touch()
    assert main(["index", "notes"]) == 1
    assert "empty.txt" in capsys.readouterr().err
    assert main(["ask", "Where is the dinghy Marigold moored?"]) == 0
    assert "berth 61" in capsys.readouterr().out


def test_eval_reports_its_figures_and_fails_below_the_least_accuracy(capsys):
    Path("rows.csv").write_text("text,tool\n2+2,calculator\n3*3,time\nwhat time is it,time\n4+1,calculator\n")
    assert main(["eval", "rows.csv", "--json", "--min-accuracy", "0.75"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["accuracy"], report["stages"]) == (0.75, {"rule": 1})
    assert report["confusion"] == {"calculator": {"calculator": 2, "time": 0}, "time": {"calculator": 1, "time": 1}}
    assert report["tools"]["time"] == {"precision": 1, "recall": 0.5, "f1": pytest.approx(2 / 3), "messages": 2}
    assert report["calibration_error"] == pytest.approx(0.24)
    assert main(["eval", "rows.csv", "--min-accuracy", "90"]) == 1
    assert "line 3: '3*3': wanted time, got calculator" in capsys.readouterr().out


@pytest.mark.parametrize(
    "data",
    [
        '{"text": "现在几点, 呢", "tool": "time"}\r\n\r\n'.encode("utf-8-sig"),
        'text,tool\r\n"现在几点, 呢",time\r\n,\r\n'.encode("utf-8-sig"),
        "My messages\n\nTool;Text;Note\nTime ;现在几点, 呢;x\n".encode("gbk"),
        "text\ttool\r\n现在几点, 呢\ttime\r\n".encode("utf-16"),
    ],
)
def test_a_labelled_file_reads_alike_however_it_was_saved(data):
    Path("rows").write_bytes(data)
    assert [(row.text, row.tool) for row in read_labelled(Path("rows"), TOOLS)] == [("现在几点, 呢", "time")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"text": "hi", "tool": "llm"}\n{"text": "hi"', "line 2 is not JSON"),
        ('{"text": "hi", "tool": "llm"}\n\n[1]', "line 3 needs both"),
        ("text,tool\nhi,llm\nhi,oracle", "line 3 names the tool 'oracle'"),
        ("text,tool\nhi", "line 2 needs both"),
        ("a,b\n1,2", "no labelled messages"),
    ],
)
def test_a_bad_row_is_reported_with_its_line(text, cause):
    Path("rows").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_labelled(Path("rows"), TOOLS)


def test_a_labelled_file_that_is_not_text_is_refused_by_name(capsys):
    Path("rows.xlsx").write_bytes(b"PK\x03\x04" + bytes(range(256)))
    assert main(["eval", "rows.xlsx"]) == 2
    assert "rows.xlsx: the file is not text" in capsys.readouterr().err


@pytest.mark.parametrize("setting", ["data_dir", "cache_dir", "documents_dir", "specialists"])
def test_a_tilde_in_a_path_is_the_home_folder(tmp_path, monkeypatch, setting):
    monkeypatch.setenv("HOME", str(tmp_path))
    path = tmp_path / "mine"
    path.touch() if setting == "specialists" else path.mkdir()
    assert getattr(Settings(**{setting: "~/mine"}), setting) == path
