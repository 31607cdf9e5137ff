"""What a user does and sees on a page that runs without a browser."""

import io

from PIL import Image


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(app, label):
    assert not labelled(app.button, label).click().run().exception
    return app


def fill(app, fields):
    for label, value in fields.items():
        labelled([*app.text_input, *app.selectbox, *app.number_input], label).set_value(value)
        assert not app.run().exception
    return app


def said(app):
    kinds = (app.markdown, app.caption, app.info, app.warning, app.error)
    return " ".join(one.value for kind in kinds for one in kind).replace("\\", "").replace("\u2060", "")


def photo(shade=0):
    Image.new("RGB", (40, 30), (shade, 0, 0)).save(content := io.BytesIO(), "PNG")
    return content.getvalue()
