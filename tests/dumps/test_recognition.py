"""The column names are those of real exports. The values are made up."""

import pandas as pd
import pytest

import spamviz

N = 60
FIRST = ["Ann", "Bob", "Cleo", "Dev", "Eve", "Finn", "Gus", "Hana", "Ivo", "Jo"]
VALUES = {
    "person": lambda i: f"u{i % 37}",
    "name": lambda i: f"{FIRST[i % 37 % 10]} {'KLMN'[i % 37 // 10]}.",
    "email": lambda i: f"u{i % 37}@example.org",
    "profile": lambda i: f"https://example.org/people/{i % 37}",
    "guests": lambda i: i % 37 if i % 3 == 0 else 0,
    "thing": lambda i: f"B0{i % 4}",
    "title": lambda i: f"Corner Cafe {i % 4}",
    "page": lambda i: f"https://example.org/place/{i % 4}",
    "average": lambda i: (4.3, 3.9, 4.0, 4.6)[i % 4],
    "lat": lambda i: 40.7123 + i % 4,
    "stars": lambda i: (5, 4, 5, 1, 3, 5, 2)[i % 7],
    "tens": lambda i: (10, 8, 9.2, 2.5, 6, 10, 7.1)[i % 7],
    "yes": lambda i: i % 3 > 0,
    "never": lambda i: False,
    "count": lambda i: (1, 1, 2, 1, 3, 5)[i % 6],
    "day": lambda i: f"2024-0{i % 9 + 1}-{i % 28 + 1:02}",
    "seconds": lambda i: 1_700_000_000 + 90_001 * i,
    "ago": lambda i: f"{i % 9 + 2} months ago",
    "words": lambda i: f"We came back for visit number {i} and liked it.",
    "heading": lambda i: f"Visit {i}",
    "own": lambda i: f"R{i:05}",
    "link": lambda i: f"https://example.org/review/{i}",
    "ip": lambda i: f"10.0.0.{i}",
    "model": lambda i: ("a26x", "OP5913L1", "redfin")[i % 3],
    "word": lambda i: ("en", "de", "fr")[i % 3],
}
# name=values:role, where a column with no role stated must get none of the roles that are checked.
EXPORTS = {
    "amazon-tsv": "marketplace=word, customer_id=person:reviewer, review_id=own:review_id, product_id=thing:product,"
    "product_parent=thing, product_title=title, star_rating=stars:rating, helpful_votes=count, total_votes=count,"
    "vine=yes, verified_purchase=yes, review_headline=heading, review_body=words:text, review_date=day:date",
    "amazon-fine-food": "Id=own:review_id, ProductId=thing:product, UserId=person:reviewer, ProfileName=name,"
    "HelpfulnessNumerator=count, Score=stars:rating, Time=seconds:date, Summary=heading, Text=words:text",
    "amazon-books": "Id=thing:product, Title=title, Price=average, User_id=person:reviewer, profileName=name,"
    "review/score=stars:rating, review/time=seconds:date, review/summary=heading, review/text=words:text",
    "datafiniti": "id=thing:product, name=title, dateAdded=day, dateUpdated=day, reviews.date=day:date,"
    "reviews.doRecommend=yes, reviews.numHelpful=count, reviews.rating=stars:rating, reviews.text=words:text,"
    "reviews.title=heading, reviews.username=name:reviewer",
    "play-console": "Package Name=thing:product, App Version Code=count, Reviewer Language=word, Device=model,"
    "Review Submit Date and Time=day, Review Submit Millis Since Epoch=seconds:date,"
    "Review Last Update Date and Time=day, Star Rating=stars:rating, Review Title=heading, Review Text=words:text,"
    "Developer Reply Date and Time=day, Developer Reply Text=words, Review Link=link",
    "app-store-feed": "author.name.label=name:reviewer, updated.label=day:date, im:rating.label=stars:rating,"
    "im:version.label=count, id.label=own:review_id, title.label=heading, content.label=words:text,"
    "im:voteCount.label=count",
    "app-store-connect": "type=word, id=own:review_id, attributes.rating=stars:rating, attributes.title=heading,"
    "attributes.body=words:text, attributes.reviewerNickname=name:reviewer, attributes.createdDate=day:date",
    "app-store-scraper": "date=day:date, review=words:text, rating=stars:rating, isEdited=yes, title=heading,"
    "userName=name:reviewer, developerResponse=words",
    "maps-places-first": "query=title, name=title, google_id=thing, place_id=thing:product, reviews=count,"
    "rating=average, review_id=own:review_id, author_link=profile, author_title=name, author_id=person:reviewer,"
    "review_text=words:text, owner_answer=words, owner_answer_timestamp=seconds, review_rating=stars:rating,"
    "review_timestamp=seconds:date, review_likes=count",
    "maps-reviews-first": "title=title, totalScore=average, placeId=thing:product, name=name, publishAt=ago,"
    "publishedAtDate=day:date, reviewerId=person:reviewer, reviewerNumberOfReviews=count, stars=stars:rating,"
    "text=words:text, textTranslated=words, responseFromOwnerDate=day, scrapedAt=day, reviewId=own:review_id",
    "maps-short": "title=title, url=page:product, stars=stars:rating, name=name:reviewer, reviewUrl=link, text=words:text",
    "maps-relative": "business_name=title:product, author_name=name:reviewer, date=ago, rating=stars:rating",
    "trustpilot-business": "Review Id=own:review_id, Review Created (UTC)=day:date,"
    "Review Consumer User Id=person:reviewer, Review Username=name, Review User Email=email, Review Title=heading,"
    "Review Content=words:text, Review Stars=stars:rating, Company Response=words, Domain URL=page:product",
    "trustpilot-pages": "id=own:review_id, filtered=never, text=words:text, rating=stars:rating, likes=count,"
    "dates.experiencedDate=day, dates.publishedDate=day:date, consumer.id=person:reviewer,"
    "consumer.displayName=name, consumer.numberOfReviews=count, reply.message=words",
    "tripadvisor": "id=own:review_id, locationId=thing:product, publishedDate=day:date, travelDate=day,"
    "rating=stars:rating, text=words:text, user/userId=person:reviewer, user/name=name, placeInfo/name=title,"
    "placeInfo/rating=average, subratings/0/value=stars, ownerResponse/text=words",
    "tripadvisor-research": "ratings.service=stars, ratings.overall=stars:rating, text=words:text, author.username=name,"
    "author.id=person:reviewer, date_stayed=day, offering_id=thing:product, date=day:date, id=own:review_id",
    "booking": "Hotel_Address=title, Review_Date=day:date, Average_Score=average, Hotel_Name=title:product,"
    "Reviewer_Nationality=word, Positive_Review=words:text, Total_Number_of_Reviews=count, Reviewer_Score=tens:rating",
    "judgeme": "title=heading, body=words:text, rating=stars:rating, review_date=day:date, reviewer_name=name,"
    "reviewer_email=email:reviewer, product_id=thing:product, product_handle=title, reply=words, reply_date=day,"
    "ip_address=ip:device, location=word",
    "yotpo": "product_id=thing:product, product_title=title, date=day:date, review_content=words:text,"
    "review_score=stars:rating, review_title=heading, display_name=name, email=email:reviewer, comment_content=words",
    "loox": "product_handle=thing:product, rating=stars:rating, author=name, email=email:reviewer, body=words:text,"
    "created_at=day:date, photo_url=link, verified_purchase=yes",
    "okendo": "name=name:reviewer, body=words:text, handle=thing:product, rating=stars:rating, dateCreated=day:date",
    "woocommerce": "comment_ID=own:review_id, comment_post_ID=thing:product, comment_author=name,"
    "comment_author_email=email:reviewer, comment_author_IP=ip:device, comment_date=day:date,"
    "comment_content=words:text, comment_parent=count, user_id=guests, rating=stars:rating",
    "steam": "app_id=thing:product, recommendationid=own:review_id, author.steamid=person:reviewer, review=words:text,"
    "timestamp_created=seconds:date, timestamp_updated=seconds, voted_up=yes:rating, votes_up=count",
    "foursquare": "userId=person:reviewer, venueId=thing:product, venueCategoryId=thing, latitude=lat, longitude=lat,"
    "timezoneOffset=count, utcTimestamp=day:date",
    "snap": "user=person:reviewer, check-in time=day:date, latitude=lat, longitude=lat, location id=thing:product",
    "movielens": "userId=person:reviewer, movieId=thing:product, rating=stars:rating, timestamp=seconds:date",
    "dianping": "userId=person:reviewer, restId=thing:product, rating=stars:rating, rating_env=stars,"
    "timestamp=seconds:date, comment=words:text",
    "jd": "会员=name:reviewer, 级别=word, 评价星级=stars:rating, 评价内容=words:text, 时间=day:date, 点赞数=count,"
    "追评时间=day, 商品名称=title:product",
    "german": "Kundennummer=person:reviewer, Artikelnummer=thing:product, Sterne=stars:rating, Datum=day:date,"
    "Kommentar=words:text, Antwortdatum=day",
    "unlisted": "dim_shopper_key=person:reviewer, catalogue_item_ref=thing:product, how_good=stars:rating,"
    "logged=day:date, remarks=words:text, nights=count, replied=day",
}
CHECKED = {"reviewer", "product", "rating", "date", "text", "review_id", "device", "label"}


def export(columns):
    parts = [part.strip().rsplit("=", 1) for part in columns.split(",")]
    frame = pd.DataFrame({name: map(VALUES[rest.split(":")[0]], range(N)) for name, rest in parts})
    return frame, {rest.split(":")[1]: name for name, rest in parts if ":" in rest}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gets_its_roles_in_any_order_of_columns(name, write):
    frame, roles = export(EXPORTS[name])
    for columns in (frame.columns, frame.columns[::-1]):
        dump = spamviz.load(write("export.csv", frame[columns].to_csv(index=False)))
        assert {role: name for role, name in dump.report.columns.items() if role in CHECKED} == roles
        assert len(dump) == N


def test_a_products_average_is_never_the_rating():
    dump = spamviz.load(export("reviewer=person, product=thing, rating=average")[0])
    assert "rating" not in dump.roles
    assert '"rating" was not read as the rating' in dump.report.notes[0]
    assert "rating (as given)" in dump.reviews.column_names


@pytest.mark.parametrize(
    ("column", "names_only"),
    [("author_name=name", True), ("reviewer=name", True), ("reviewer=person", False), ("email=email", False)],
)
def test_display_names_are_told_from_ids(column, names_only):
    assert spamviz.load(export(f"{column}, product=thing")[0]).names_only == names_only


def test_the_id_that_all_guests_share_is_anonymous():
    dump = spamviz.load(export("user_id=guests, product=thing, text=words")[0])
    assert "0" not in dump.reviewer_ids.to_pylist()
    assert "0" in spamviz.load(pd.DataFrame({"user_id": range(9), "product": "p"})).reviewer_ids.to_pylist()


def test_unknown_ids_are_asked_about_and_can_be_named():
    frame = export("x1=person, x2=thing, rating=stars")[0]
    with pytest.raises(spamviz.InputError, match="--column reviewer=NAME"):
        spamviz.load(frame)
    dump = spamviz.load(frame, columns={"reviewer": "X1", "product": "x2", "rating": None})
    assert (dump.reviewer_count, dump.product_count, dump.roles) == (37, 4, {"reviewer", "product"})


def test_ids_that_a_spreadsheet_rounded_are_refused_or_set_aside(write):
    rows = [f"u{i},1.03457E+18,5" for i in range(3)]
    with pytest.raises(spamviz.InputError, match="rounded"):
        spamviz.load(write("all.csv", "\n".join(["reviewer,product,rating", *rows])))
    good = [f"u{i},77,5" for i in range(9)]
    dump = spamviz.load(write("some.csv", "\n".join(["reviewer,product,rating", *rows, *good])))
    assert (len(dump), sum(dump.report.set_aside.values())) == (9, 3)


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"author": "reviewer"}, "no role 'author'"), ({"rating": "marks"}, 'no column "marks"'),
     ({"rating": "text"}, "no rating"), ({"reviewer": "product", "product": "product"}, "both")],
)  # fmt: skip
def test_a_wrong_choice_of_column_is_named(columns, message):
    with pytest.raises(spamviz.InputError, match=message):
        spamviz.load(export("reviewer=person, product=thing, text=words")[0], columns=columns)
