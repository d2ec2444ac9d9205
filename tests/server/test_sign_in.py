def test_a_signed_in_user_gets_the_home_page(client):
    assert client.get("/").url == "/projects/"


def test_the_printed_link_signs_a_browser_in(page):
    page.goto("/sign-in/")
    assert "/sign-in/" not in page.url
