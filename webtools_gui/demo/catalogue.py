"""What the demo shop sells, and to whom."""

from typing import NamedTuple

EMAIL = "demo@example.com"
# A password is masked wherever a page echoes it, so this one is no part of any other text.
PASSWORD = "k7-Qz4x-92vw"
COUNTRIES = ("Canada", "Germany", "Japan", "United Kingdom", "United States")


class Product(NamedTuple):
    name: str
    kind: str
    price: int
    summary: str
    shape: str
    hue: int

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")


class Plan(NamedTuple):
    name: str
    price: int
    plants: int
    visits: str
    listed: bool = True
    """Whether the pricing table shows its price. If not, only its own page does."""


_PRODUCTS = (
    Product("Birch", "Tree", 48, "Pale bark and light shade for a small garden.", "tree", 88),
    Product("Maple", "Tree", 64, "Turns a deep red as the nights cool.", "tree", 12),
    Product("Fern", "Houseplant", 18, "Soft fronds that like a steamy bathroom.", "fronds", 140),
    Product("Cactus", "Succulent", 12, "Asks for sun and very little else.", "cactus", 155),
    Product("Tulip", "Flower", 9, "Three bulbs, potted and ready for spring.", "flowers", 345),
    Product("Monstera", "Houseplant", 36, "Broad leaves that fill an empty corner.", "leaves", 160),
    Product("Olive", "Tree", 72, "Silver leaves for a sheltered terrace.", "tree", 70),
    Product("Lavender", "Flower", 14, "Scented spikes that bees cross town for.", "flowers", 265),
    Product("Aloe", "Succulent", 15, "Thick blades for a bright kitchen sill.", "fronds", 170),
    Product("Basil", "Herb", 6, "Pinch it often and it lasts all summer.", "leaves", 110),
    Product("Cherry", "Tree", 58, "A cloud of blossom every April.", "tree", 335),
    Product("Marigold", "Flower", 7, "Gold from June to the first frost.", "flowers", 36),
    Product("Mint", "Herb", 5, "Grows anywhere, so keep it in its pot.", "leaves", 150),
    Product("Prickly Pear", "Succulent", 22, "Slow, sturdy and best admired from afar.", "cactus", 95),
    Product("Parlour Palm", "Houseplant", 29, "Content in the dimmest hallway.", "fronds", 120),
)
PRODUCTS = {product.slug: product for product in _PRODUCTS}

PLANS = (
    Plan("Seedling", 9, 5, "Once a year"),
    Plan("Grower", 19, 20, "Each season"),
    Plan("Botanist", 39, 60, "Each month"),
    Plan("Estate", 145, 500, "Each week", listed=False),
)

OFFERS = {"olive": 54, "lavender": 10, "monstera": 27}
