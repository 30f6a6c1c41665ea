"""On a narrow touch screen."""

from playwright.sync_api import expect

from tests.browser.visitor import Visitor, middle

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def swipe_up(visitor, x, y):
    """Playwright can only tap, so the browser is given the touches themselves."""
    browser = visitor.context.new_cdp_session(visitor.page)
    for kind, rise in [("touchStart", 0), *(("touchMove", 20 * k) for k in range(1, 7))]:
        browser.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - rise}]})
    browser.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_tap_probes_a_swipe_scrolls_and_tables_stay_low(browser, server):
    visitor = Visitor(browser, server, **PHONE)
    page = visitor.open("lattice", grid="Generate", grid_side=24, grid_radius=4, grid_mean=2).page
    picture = page.locator(".st-key-chart_map")
    cells = picture.locator(".nsewdrag")
    with visitor.acting():
        cells.tap()
    assert "Probe" in visitor.text()

    axis, scrolled = picture.locator(".yaxislayer-above"), "document.querySelector('.stMain').scrollTop"
    ticks, top = axis.text_content(), page.evaluate(scrolled)
    swipe_up(visitor, *middle(cells))
    page.wait_for_function(f"{scrolled} > {top} + 50", timeout=20_000)
    assert axis.text_content() == ticks
    expect(picture.locator(".modebar")).to_be_hidden()
    assert page.locator("[data-testid=stTable] tbody tr").first.bounding_box()["height"] < 100
    visitor.close()
