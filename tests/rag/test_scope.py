"""Which documents a question is put to: attachments, named files, collections, and the samples."""

import pytest

OLD = "The rent is £700 a month."
HIVE = "# Bees\n\nThe hive on the roof is inspected every second Thursday."


def sources(turn):
    return {source.source for result in turn.results for source in result.sources}


@pytest.mark.parametrize("message", ["what is this file?", "sum this up", "give me the gist", "这是啥"])
def test_a_message_with_two_attachments_is_about_both_and_no_other(visitor, message):
    visitor.upload("hive.md", HIVE).upload().upload("other.txt", OLD)
    assert sources(visitor.ask(message, attached=["hive.md", "lease.md"])) == {"hive.md", "lease.md"}


def test_a_question_with_an_attachment_is_answered_from_it_and_so_is_its_follow_up(visitor):
    visitor.upload().upload("other.md", "The rent is £700 a month. The rent is due on Fridays.")
    assert sources(visitor.ask("how much is the rent?", attached=["lease.md"])) == {"lease.md"}
    assert "third of each month" in visitor.ask("and when is it due?").results[0].value


def test_a_question_that_names_a_file_is_answered_from_that_file_alone(visitor):
    [result] = visitor.upload("old lease.md", OLD).upload().ask("how much is the rent in old lease.md?").results
    assert result.value == OLD


@pytest.mark.parametrize(
    ("name", "said"),
    [("never.pdf", "There is no file called"), ("gone.md", "was removed"), ("empty.txt", "the file is empty")],
)
def test_a_named_file_that_is_not_there_is_not_answered_for_by_another(visitor, name, said):
    visitor.upload().upload("gone.md", OLD).assistant.knowledge.remove("gone.md", user=visitor.user)
    with pytest.raises(ValueError, match="empty"):
        visitor.upload("empty.txt", "")
    [result] = visitor.ask(f"according to {name}, how much is the rent?").results
    assert (result.tool, result.value) == ("rag", None) and said in result.text and name in result.text


def test_only_the_chosen_collections_and_files_are_searched(visitor):
    visitor.upload(collection="Flat").upload("garage.md", OLD, collection="garage")
    for documents, source in [(["flat"], "lease.md"), (["garage"], "garage.md"), (["lease.md"], "lease.md")]:
        assert sources(visitor.ask("how much is the rent?", documents=documents)) == {source}
    assert visitor.ask("can tenants keep rabbits?", documents=["garage"]).results[0].value is None


def test_an_unknown_collection_is_refused_by_name(visitor):
    with pytest.raises(ValueError, match=r"'boat'.*The collections are flat"):
        visitor.upload(collection="flat").ask("how much is the rent?", documents=["boat"])


def test_the_samples_step_aside_while_the_user_has_a_document(visitor):
    question = "How many days of annual leave do I get?"
    assert sources(visitor.upload().ask(question, tool="rag")) <= {"lease.md"}
    visitor.assistant.knowledge.remove("lease.md", user=visitor.user)
    assert sources(visitor.ask(question)) == {"sample-handbook.md"}


@pytest.mark.parametrize("message", ["Which documents do you have?", "你都有哪些文档？"])
def test_the_documents_are_listed_by_collection(visitor, message):
    answer = visitor.upload(collection="flat").upload("hive.md", HIVE).ask(message).answer
    assert answer.endswith("- `hive.md`\n\n**flat**\n\n- `lease.md`")
