"""The Inspector: any element of the page, why it is listed or not, and a box to try a locator in."""
