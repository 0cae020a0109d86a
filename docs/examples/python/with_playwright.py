# python with_playwright.py "$(conifer cdp-url work/research)" https://example.com
import sys

from playwright.sync_api import sync_playwright

cdp_url, address = sys.argv[1:]
with sync_playwright() as playwright:
    browser = playwright.chromium.connect_over_cdp(cdp_url)  # in place of launch()
    context = browser.new_context(viewport={"width": 1000, "height": 700})
    page = context.new_page()
    page.goto(address)
    page.get_by_role("link").first.click()
    print(page.get_by_role("heading").first.inner_text())
    context.close()
    browser.close()
