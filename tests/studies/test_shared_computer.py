"""Several raters in one real browser."""

import pytest

from rating import PHONE, answer, checked, come_back, contrary, download, give_name, rows_of, sheet_address, wins


def shows_questions(page):
    return page.locator("fieldset").first.is_visible()


def test_no_question_is_shown_until_a_name_is_given(page, pairwise):
    page.goto(sheet_address())
    assert not shows_questions(page)
    for name in (" ", "=1+1"):
        give_name(page, name)
        assert not shows_questions(page)
        assert "starts with a letter" in page.get_by_role("alert").inner_text()
    name = "Ann <img src=x onerror=alert(1)>"
    give_name(page, name)
    assert page.inner_text("#current-name") == name
    page.reload()
    give_name(page, name)
    assert f"Yes, continue as {name}" in page.inner_text("#namesakes")


def test_a_second_rater_cannot_type_over_the_first(page, pairwise):
    page.goto(sheet_address())
    give_name(page, "Ann")
    assert page.get_by_role("textbox").count() == 0
    answer(page)
    download(page)
    assert not shows_questions(page)
    give_name(page, "Bo")
    assert not any(checked(page))
    answer(page, contrary)
    download(page)
    assert wins() == (2, 2)


def test_a_rater_who_takes_over_the_seat_on_two_sheets_is_one_person(page, pairwise, caplog):
    for number, introduce in ((1, give_name), (2, come_back)):
        tab = page.context.new_page()  # a test's Chromium can drop local storage between two pages in one tab
        tab.goto(sheet_address(number))
        introduce(tab, "Ann")
        answer(tab, contrary, count=4)
        tab.get_by_role("button", name="Not you?").click()
        introduce(tab, "Bo Lind" if number == 1 else " bo  LIND")
        answer(tab)
        download(tab)
    assert wins() == (4, 0)
    assert "Bo Lind did 2 sheets, and counts as one rater" in caplog.text


@pytest.mark.parametrize("has_storage", [True, False])
def test_two_half_done_raters_each_keep_their_answers(page, pairwise, has_storage):
    if not has_storage:
        page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw Error('denied') } })")
    page.goto(sheet_address())
    given = {}
    for name, choice, count in (("Ann", "A", 7), ("Bo", "B", 3)):
        give_name(page, name)
        answer(page, lambda text, prompt, choice=choice: choice, count)
        given[name] = [choice] * count + [None] * (15 - count)
        page.reload()
        assert not shows_questions(page)
    for name, answers in given.items():
        come_back(page, name)
        assert checked(page) == answers
        page.get_by_role("button", name="Not you?").click()
    give_name(page, "Cy")
    assert ("will forget" in page.inner_text("#kept")) != has_storage


def test_two_people_with_one_name_are_asked_and_count_as_two(page, pairwise, caplog):
    page.goto(sheet_address())
    give_name(page, "Ann")
    answer(page)
    first_id = rows_of(download(page))[0]["rater_id"]
    give_name(page, "Ann")
    page.keyboard.press("Enter")
    assert not shows_questions(page)
    page.get_by_role("button", name="No, I am someone else").click()
    answer(page, contrary, count=2)

    page.reload()
    give_name(page, "Ann")
    assert page.get_by_role("button", name="Yes, continue").count() == 2
    page.get_by_role("button", name="2 of 15 answered").click()
    answer(page, contrary)
    assert rows_of(download(page))[0]["rater_id"] != first_id
    assert wins() == (2, 2)
    assert "2 raters gave the name Ann" in caplog.text


def test_enter_in_the_name_field_opens_the_sheet_at_its_top_and_shows_whose_it_is(page, pairwise):
    page.set_viewport_size(PHONE | {"height": 260})  # what the keyboard leaves
    page.goto(sheet_address())
    page.get_by_label("Your name or ID").fill("Annabel Lindqvist")
    page.get_by_role("button", name="Start").scroll_into_view_if_needed()
    assert page.evaluate("scrollY") > 0
    page.get_by_label("Your name or ID").press("Enter")
    page.keyboard.press("Enter")
    assert shows_questions(page)
    assert (page.evaluate("scrollY"), page.locator(".missed").count()) == (0, 0)
    assert page.locator("#current-name").evaluate("name => name.scrollWidth === name.clientWidth")
