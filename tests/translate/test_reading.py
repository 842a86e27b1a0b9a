"""What the translate tool takes for the text and the target, and what it leaves to others."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.contract import Request
from agent.tools.translate.answering import parse
from agent.tools.translate.reading import read


@pytest.mark.parametrize(
    ("message", "text", "targets"),
    [
        ("Translate 'where is the station?' into Italian", "where is the station?", "it"),
        ("translate 'I don't know' to spanish please", "I don't know", "es"),
        ("Could you please translate Good Night to Korean?", "Good Night", "ko"),
        ("translate 12 times 4 into Dutch", "12 times 4", "nl"),
        ("translate I want to learn French into German", "I want to learn French", "de"),
        ('translate "say it in French and then leave" into Polish', "say it in French and then leave", "pl"),
        ("Translate to French: is it raining, and what time is it?", "is it raining, and what time is it?", "fr"),
        ("Translate the following text into Japanese:\nOne.\n\nTwo.", "One.\n\nTwo.", "ja"),
        ('Translate into French: "Stop," he said.', '"Stop," he said.', "fr"),
        ("translate from German to English: Guten Tag", "Guten Tag", "en"),
        ("translate danke from German to English", "danke", "en"),
        ("translate the word 'cat' into French, German and Thai", "cat", "fr de th"),
        ("translate 'hello' into Elvish", "hello", "Elvish"),
        ("translate hello into Brazilian Portuguese", "hello", "pt_BR"),
        ("how do i say see you tomorrow in mandarin", "see you tomorrow", "zh"),
        ("In Greek, how do you say thank you?", "thank you", "el"),
        ("what's the Spanish word for library?", "library", "es"),
        ('What is "butterfly" in Farsi?', "butterfly", "fa"),
        ('what does "Schadenfreude" mean in English', "Schadenfreude", "en"),
        ("translate: the early bird catches the worm", "the early bird catches the worm", "zh"),
        ("translate welcome to Paris", "welcome to Paris", "zh"),
        ("translate 画蛇添足", "画蛇添足", "en"),
        ("translate добрый день", "добрый день", "en"),
        ("translate İstanbul güzel into English", "İstanbul güzel", "en"),
        ("请把我明天三点到翻译成英文", "我明天三点到", "en"),
        ("把「現在幾點」翻譯成德語", "現在幾點", "de"),
        ("帮我把 good luck 翻译成中文吧", "good luck", "zh"),
        ("翻译成法语：三加五等于几？", "三加五等于几？", "fr"),
        ("将下面这段话翻译为俄语：\n你好，世界。", "你好，世界。", "ru"),
        ("苹果用西班牙语怎么说？", "苹果", "es"),
        ("你好用日语怎么说", "你好", "ja"),
        ("再见用法语怎么说", "再见", "fr"),
        ("请坐用英语怎么说", "请坐", "en"),
        ("能量的英文怎么说", "能量", "en"),
        ("我想你用韩语怎么说", "我想你", "ko"),
        ("“加油”这个词的英文怎么说", "加油", "en"),
        ("用韩语怎么说我爱你", "我爱你", "ko"),
        ("“熊猫”的英文是什么", "熊猫", "en"),
        ("把早上好翻译成日语和韩语", "早上好", "ja ko"),
        ("翻译一下 break a leg", "break a leg", "zh"),
        ("翻译：山重水复疑无路", "山重水复疑无路", "en"),
        ("Could you put this in Czech? It may snow tonight", "It may snow tonight", "cs"),
        ("帮忙译成韩文：路上小心", "路上小心", "ko"),
        ("翻译“一路顺风”", "一路顺风", "en"),
    ],
)
def test_a_plain_request_is_claimed_whatever_its_text_says(message, text, targets):
    job = read(Request(message))
    assert (job.text, " ".join(job.targets)) == (text, targets)
    assert parse(Request(message))


@pytest.mark.parametrize(
    "message",
    [
        "translate this code to Python",
        "Translate this function into Rust",
        "translate this to Java: print(1)",
        "translate 'SELECT 1' into Python",
        "translate this contract into plain English",
        "translate ideas into action",
        "How does machine translation work?",
        "How do I become a translator in French Canada?",
        "Can you translate Chinese?",
        "who translated the Bible into German",
        "why is poetry hard to translate into English",
        "what is the subjunctive in French",
        "write a poem in French",
        "I am interested in Spanish",
        "and in French?",
        'translate "hello" into French and tell me the time in Tokyo',
        'translate "hello" into French and "bye" into German',
        'translate "hello", then what is 2+2',
        "translate hello into French and what is 2+2",
        "what is 2+2 and how do you say hello in French",
        "what time is it in Paris? translate hello into French",
        "把“你好”翻译成英语，然后告诉我东京几点",
        "现在几点？再把你好翻译成英语",
        "北京天气怎么样，“谢谢”用日语怎么说",
        "把这段代码翻译成Python",
        "翻译软件哪个好",
        "翻译这个职业有前途吗",
        "是谁把红楼梦翻译成英文",
        "怎么学好英语",
    ],
)
def test_other_messages_are_left_alone(message):
    assert parse(Request(message)) is None


@pytest.mark.parametrize(
    ("message", "text", "target"),
    [
        ("what is dog in French", "dog", "fr"),
        ("good night in Italian?", "good night", "it"),
        ("熊猫的英文是什么", "熊猫", "en"),
    ],
)
def test_a_loose_wording_is_read_once_the_router_has_chosen(message, text, target):
    job = read(Request(message))
    assert (job.text, job.targets, job.sure) == (text, (target,), False)


@given(st.text(st.characters(exclude_characters="“”"), min_size=1).filter(str.strip))
def test_any_quoted_text_is_taken_exactly(text):
    assert read(Request(f"translate “{text}” into German")).text == text
    assert read(Request(f"把“{text}”翻译成德语")).text == text
