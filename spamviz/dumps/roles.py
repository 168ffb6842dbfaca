"""The roles that a column can have, by the table that holds them."""

REVIEW_ROLES = (
    "reviewer", "product", "rating", "date", "text", "review_id", "label",
    "verified", "incentivised", "device", "url",
)  # fmt: skip
PRODUCT_ROLES = (
    "product_name", "brand", "seller", "description", "opened", "latitude", "longitude", "city", "address",
)  # fmt: skip
REVIEWER_ROLES = ("joined",)
ROLES = (*REVIEW_ROLES, *PRODUCT_ROLES, *REVIEWER_ROLES)
