"""The Parse page in Chromium. Its tests share a server, which loads the detector once."""

import re

from playwright.sync_api import expect

from tests.app.picture import lit, place, word
from tests.planted import planted
from vlparse_core.formats.photo import photo_path
from vlparse_core.structure import Box


def upload_coffee(page, address, caption):
    page.goto(f"{address}/parse")
    page.locator("input[type=file]").set_input_files(photo_path("sample:coffee"))
    expect(page.get_by_text("The caption is empty")).to_be_visible()
    fresh = page.locator("[data-stale=false]")  # The sample's field lingers a moment.
    fresh.get_by_label("Caption", exact=True).fill(caption)
    page.keyboard.press("Enter")


def test_an_uploaded_photo_and_a_typed_caption_light_a_words_box(detector, address, page):
    upload_coffee(page, address, "A spoon lies beside a cup.")
    expect(word(page, "spoon")).to_be_visible()

    word(page, "spoon").hover()
    assert lit(page, "box") == {"spoon"}
    photo, box = place(page.locator(".view image")), place(page.locator(".box.lit .stroke"))
    corner = (photo.x1, photo.y1) * 2
    in_pixels = Box(*((edge - origin) * 600 / photo.width for edge, origin in zip(box, corner, strict=True)))
    assert in_pixels.iou(Box(322, 65, 428, 328)) > 0.5


def test_the_upload_and_its_caption_outlast_another_page(detector, address, page):
    upload_coffee(page, address, "A saucer.")
    expect(word(page, "saucer")).to_be_visible()
    page.get_by_role("link", name="Errors").click()
    expect(page.get_by_text("Recall by arc length")).to_be_visible()
    page.get_by_role("link", name="Parse").click()
    expect(word(page, "saucer")).to_be_visible()
    page.get_by_role("button", name="Remove coffee.png").click()
    expect(word(page, "helmet")).to_be_visible()


def test_a_file_that_is_no_photo_is_named(address, page):
    page.goto(f"{address}/parse")
    page.locator("input[type=file]").set_input_files({"name": "*a*.jpg", "mimeType": "image/jpeg", "buffer": b"words"})
    expect(page.get_by_text("*a*.jpg: This file is not a photo")).to_be_visible()


def test_an_arc_is_forced_and_a_box_drawn_with_the_pointer(detector, address, page):
    page.goto(f"{address}/?run=planted&sentence=7")
    page.get_by_role("button", name="What if").click()
    expect(page.get_by_text("Click a word, or drag it")).to_be_visible()
    word(page, "orange").drag_to(word(page, "large"))
    expect(page.locator('.mark.arc[aria-label^="large → orange"]')).to_be_attached()
    expect(page.get_by_text("With “orange” under “large”. New heads:")).to_be_visible()

    for chosen, outcome in ((None, "a box of your own"), ("circle", "“circle” pinned")):
        if chosen:
            word(page, chosen).click()
        expect(page.locator(".word.selected")).to_have_attribute("data-name", "word-8" if chosen else "word-3")
        photo = place(page.locator(".view image"))
        page.mouse.move(photo.x1 + 10, photo.y1 + 10)
        page.mouse.down()
        page.mouse.move(photo.x1 + 60, photo.y1 + 50, steps=3)
        page.mouse.up()
        expect(page.get_by_text(outcome)).to_be_visible()
    expect(page.locator('.mark.box[aria-label^="circle"] .stroke')).to_have_attribute(
        "width", re.compile(r"^[4-7]\d\b")
    )


def test_a_webcam_shot_and_an_upload_are_parsed_together(detector, address, page):
    page.goto(f"{address}/parse")
    page.locator("input[type=file]").set_input_files(photo_path(planted()[6].image))
    page.get_by_text("Webcam").click()
    expect(page.get_by_text("The caption is empty")).to_be_visible()
    page.locator("[data-stale=false]").get_by_label("Caption", exact=True).fill("A green circle.")
    page.keyboard.press("Enter")
    expect(page.locator("video")).to_have_js_property("readyState", 4)  # Before its first frame, a click takes nothing.
    assert place(page.locator("video")).x2 <= place(page.get_by_test_id("stSidebar")).x2
    page.get_by_role("button", name="Take Photo").click()
    expect(page.get_by_text("2. webcam")).to_be_visible()
    expect(page.locator(".view image")).to_have_count(2)
    expect(page.get_by_test_id("stCameraInput").locator("img")).to_have_js_property("naturalHeight", 720)


def test_green_eyes_show_beside_red_eyes_with_a_higher_score_and_both_fit_the_window(detector, address, page):
    page.goto(f"{address}/parse")
    expect(word(page, "helmet")).to_be_visible()
    page.get_by_role("combobox", name="Or a sample").click()
    page.get_by_role("option", name="cat", exact=True).click()
    expect(word(page, "cat")).to_be_visible()
    page.get_by_text("Compare captions").click()
    second = page.get_by_label("Second caption")
    expect(second).to_have_value(re.compile("green eyes"))
    second.fill(second.input_value().replace("green", "red"))
    second.press("Enter")
    expect(word(page, "red")).to_be_visible()
    scores = page.locator(".score text:first-of-type")
    expect(scores).to_have_text([re.compile(r"score \d")] * 2)
    green, red = (float(text.split()[1]) for text in scores.all_text_contents())
    left, right = map(place, page.locator(".view svg").all())
    assert (green > red, left.x2 <= right.x1, left.y1, right.y2 <= 900) == (True, True, right.y1, True)


def test_wishes_hold_on_a_slow_connection_while_the_page_looks_for_scores(detector, address, page):
    page.add_init_script("""const listen = WebSocket.prototype.addEventListener;
        WebSocket.prototype.addEventListener = function (name, hear) {
          listen.call(this, name, name === "message" ? (event) => setTimeout(hear, 600, event) : hear);
        };""")
    page.goto(f"{address}/parse")
    page.get_by_text("What if").click()
    expect(page.get_by_text("Make a wish")).to_be_visible()
    for photo in ("cat", "coffee"):  # The second is chosen while the first one's score is on its way.
        page.get_by_role("combobox", name="Swap the photo").click()
        page.get_by_role("option", name=photo, exact=True).click()
        expect(page.get_by_text(f"With the photo {photo}.")).to_be_visible()
    expect(page.locator(".score")).not_to_contain_text("score …")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("With the photo cat.")).to_be_visible()


def test_a_caption_typed_first_and_photos_from_before_and_after_another_page_are_all_kept(detector, address, page):
    page.goto(f"{address}/parse")
    expect(word(page, "helmet")).to_be_visible()
    page.get_by_label("Caption", exact=True).fill("A saucer.")
    page.keyboard.press("Enter")
    page.locator("input[type=file]").set_input_files(photo_path("sample:coffee"))
    expect(page.get_by_role("combobox", name="Or a sample")).to_be_disabled()
    expect(word(page, "saucer")).to_be_visible()
    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_text("Your photos")).to_have_count(0)
    page.get_by_role("link", name="Parse").click()
    expect(page.get_by_role("button", name="Remove coffee.png")).to_be_visible()
    page.locator("input[type=file]").set_input_files(photo_path("sample:cat"))
    expect(page.get_by_text("2. chelsea.png")).to_be_visible()
    page.get_by_test_id("stFileChipDeleteBtn").get_by_role("button").click()
    expect(page.get_by_text("2. chelsea.png")).to_have_count(0)
    expect(page.get_by_role("button", name="Remove coffee.png")).to_be_visible()
