"""A person at the console, without the cost of a browser."""

import re
from html.parser import HTMLParser

import httpx


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self._texts = [], []
        self.feed(html)
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self._texts.append(data)

    def values(self, tag, attribute):
        return [found[attribute] for name, found in self.elements if name == tag and attribute in found]


def text_of(response):
    return Document(response.text).text


class Visitor:
    """Paths are below /console."""

    def __init__(self, gateway):
        self.url = gateway.url
        self.http = httpx.Client(base_url=gateway.url, timeout=60, trust_env=False, verify=False)

    def sign_in(self, **fields):
        token = re.search(r'name="csrf" value="(\w+)"', self.get("/sign-in").text)[1]
        return self.http.post("/console/sign-in", data={"csrf": token, **fields})

    @property
    def csrf(self):
        """From the page for an unknown path, which calls no operation."""
        return re.search(r'name="csrf" content="(\w+)"', self.get("/no-such-page").text)[1]

    def get(self, path, /, **query):
        return self.http.get(f"/console{path}", params=query or None, follow_redirects=True)

    def post(self, path, /, **fields):
        return self.http.post(f"/console{path}", data={"csrf": self.csrf, **fields}, follow_redirects=True)

    def read(self, path, /, **query):
        """The text of a page that must be there."""
        response = self.get(path, **query)
        assert response.status_code == 200, text_of(response)
        return text_of(response)
