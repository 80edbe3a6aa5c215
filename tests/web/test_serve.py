import re
import subprocess
import sys
from pathlib import Path

import httpx2
import openpyxl
import psutil
import pytest
from playwright.sync_api import expect

from samples import NOVEL, STORIES

GUEST = Path(__file__).with_name("guest.py")
MARKUP = "<img src=x onerror=alert(1)> ${alert(2)} {{value}} **goat**"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "private.txt").write_text("The key is under the mat.")
    components = [f"reader={GUEST}", f"generator={GUEST}", f"questioner={GUEST}"]
    command = [sys.executable, "-m", "narrkit", "serve", "--compare", "tfidf", *components]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://\S+", server.stdout.readline())[0]
        server.terminate()  # a job in the background ignores SIGINT
        try:
            assert server.wait(60) == 0
        finally:
            server.kill()


@pytest.fixture(scope="module")
def visit(browser, url):
    """Opens the page in a new tab of a phone-sized window. No tab may open a dialog or reach another host."""
    context, faults = browser.new_context(viewport={"width": 390, "height": 800}), []
    context.set_default_timeout(30_000)
    context.route(lambda address: not address.startswith(url), lambda route: (faults.append(route), route.abort()))

    def open_tab():
        for earlier in context.pages[:-1]:  # each holds connections, of which a browser allows a host only six
            earlier.close()
        tab = context.new_page()
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.goto(url)
        return tab

    yield open_tab
    context.close()
    assert not faults


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def choose(tab, label, option):
    tab.get_by_label(label, exact=True).click()
    tab.get_by_role("option", name=option, exact=True).click()


def upload(tab, name, text):
    Path(name).write_text(text, encoding="utf-8")
    with tab.expect_file_chooser() as chooser:
        tab.get_by_role("button", name="Open a story").click()
    chooser.value.set_files(name)


def ask(tab, question):
    tab.get_by_label("Question", exact=True).fill(question)
    press(tab, "Ask")


def download(tab, name):
    with tab.expect_download() as started:
        press(tab, name)
    started.value.save_as(started.value.suggested_filename)
    return Path(started.value.suggested_filename)


def test_the_first_click_answers_and_work_can_fail_or_be_cancelled(visit):
    tab = visit()
    press(tab, "Ask")
    expect(tab.locator(".found mark")).to_contain_text("Ilse was frightened, because")
    expect(tab.locator(".found blockquote")).to_contain_text("Joren lay in bed with a fever.")
    expect(tab.locator(".command")).to_contain_text("narrkit ask demo_story.txt --question 'Why was Ilse frightened?'")

    for question, message in [("Fail", "the <b>reader</b> broke"), (" ", "A question is empty"), ("Crash", "stopped")]:
        ask(tab, question)
        expect(tab.locator(".problem")).to_contain_text(message)
    ask(tab, "Wait")
    expect(tab.locator(".working")).to_contain_text("Working")
    press(tab, "Cancel")
    expect(tab.locator(".problem")).to_have_text("Cancelled.")
    choose(tab, "Compare with", "tfidf")
    ask(tab, "Who lay in bed?")
    expect(tab.locator(".reading .answer")).to_have_text(["Joren lay in bed with a fever."] * 2)


def test_a_book_is_read_only_to_the_readers_place_and_in_its_own_tab(visit):
    tab = visit()
    upload(tab, "empty.txt", " ")
    expect(tab.locator(".problem")).to_contain_text("empty.txt is empty")
    upload(tab, "novel.txt", NOVEL.replace("lost her goat", f"lost her {MARKUP}"))
    expect(tab.get_by_label("I have read up to")).to_have_value("Chapter 1")
    ask(tab, "Who lost her goat?")
    expect(tab.locator(".guess")).to_contain_text("The story does not seem to say.")
    assert not re.search("Zoë Muñoz|The Goat", tab.content())

    choose(tab, "I have read up to", "Chapter 2")
    expect(tab.locator(".reading")).to_have_count(0)
    ask(tab, "Who lost her goat?")
    expect(tab.locator(".found mark").first).to_have_text(f"Zoë Muñoz lost her {MARKUP}.")
    expect(tab.locator(".found cite").first).to_have_text("CHAPTER II. The Goat")
    expect(tab.locator(".runner-up").first).to_be_visible()
    assert "The Bell" not in tab.content()
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")

    other = visit()
    ask(other, "Who lost her goat?")
    expect(other.locator(".guess")).to_be_visible()
    assert not re.search("Zoë Muñoz|novel.txt", other.content())


def test_a_story_is_steered_at_any_step_and_saved(visit):
    tab = visit()
    tab.get_by_role("tab", name="Write").click()
    press(tab, "Write")
    expect(tab.locator(".steps small")).to_have_text(["Why 1?", "Why 2?"])
    tab.get_by_label("2. Snow came before the end.").check()
    press(tab, "Continue from there")
    expect(tab.locator("#story textarea")).to_have_value(re.compile("^Rain came before Snow came before the end"))
    tab.get_by_label("Step 2").check()
    expect(tab.get_by_label("2. Snow came before Snow came before the end.")).to_be_visible()
    tab.get_by_label("or to your own sentence").fill("A fox ran.")
    press(tab, "Continue from there")
    story = "A fox ran. Snow came before the end. Zoë burned the letters."
    expect(tab.locator("#story textarea")).to_have_value(story)
    assert download(tab, "Save the story").read_text(encoding="utf-8") == f"{story}\n"


def test_a_quiz_on_some_chapters_is_downloaded_without_what_was_struck_out(visit):
    tab = visit()
    chapters = [
        f"CHAPTER {number}\n\n{text} {'It rained on. ' * 15}" for number, text in enumerate(STORIES.values(), 1)
    ]
    upload(tab, "tales.txt", "\n\n".join(chapters))
    expect(tab.get_by_label("I have read up to")).to_have_value("Chapter 1")
    choose(tab, "I have read up to", "Chapter 5")
    tab.get_by_role("tab", name="Quiz").click()
    choose(tab, "From", "Chapter 4")
    press(tab, "Make a quiz")
    expect(tab.locator(".note")).to_contain_text("only 2 of the 5 questions")
    expect(tab.locator(".quiz cite")).to_have_text(["CHAPTER 4", "CHAPTER 5"])
    tab.get_by_label("2. Who dug a well?").check()
    expect(tab.get_by_role("button", name="Download a table (1 question)")).to_be_visible()
    sheet = openpyxl.load_workbook(download(tab, "Download a table (1 question)")).active
    assert [cell.value for cell in sheet["A"]] == ["question", "Who a green kite?"]
    assert "well" not in download(tab, "Download a page to print (1 question)").read_text()


def test_a_visitor_cannot_name_a_file_an_address_or_a_component(url, tmp_path_factory):
    (private,) = tmp_path_factory.getbasetemp().glob("server0/private.txt")
    with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
        handlers = {one["api_name"]: one["id"] for one in client.get("/config").json()["dependencies"]}

        def call(name, *data):
            request = {"fn_index": handlers[name], "data": list(data), "session_hash": "visitor"}
            joined = client.post("/gradio_api/queue/join", json=request)
            return client.get("/gradio_api/queue/data?session_hash=visitor") if joined.is_success else joined

        def file(path):
            return {"path": str(path), "meta": {"_type": "gradio.FileData"}}

        assert '"success":true' in call("ask", None, "The whole story", "Who?", "tfidf").text
        assert '"success":false' in call("ask", None, "The whole story", "Who?", "extractive").text
        assert '"success":false' in call("open_book", file(private)).text
        assert call("open_book", file(f"{url}config")).text == "Upload the file itself."
        assert client.get(f"/gradio_api/file={private}").status_code == 403
        assert client.get("/", headers={"Host": "elsewhere.test"}).status_code == 400
    listening = [one.laddr for one in psutil.net_connections() if one.status == psutil.CONN_LISTEN]
    assert {address.ip for address in listening if address.port == httpx2.URL(url).port} == {"127.0.0.1"}


@pytest.mark.parametrize("words", [["reader=nobody"], ["--compare", "nobody"], ["--port", "70000"], ["lost.txt"]])
def test_a_wrong_setting_is_refused_before_the_page_opens(cli, words, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", "")  # so that it is restored
    assert cli("serve", *words).status == 2
