-- The cases of the queue. A review's pull is its share of the distance between its product's rating with and
-- without flagged reviews; with no ratings, its share of the reviews. Likely harm is the score times the pull.
WITH runners_up AS (
    SELECT reviewer FROM reviewers WHERE NOT flagged AND score > 0 ORDER BY score DESC, reviewer LIMIT $runners_up
), suggested AS (
    SELECT reviewer FROM reviewers WHERE teaches > 0 ORDER BY teaches DESC, reviewer LIMIT $suggested
), doubtful AS (
    SELECT review_id FROM reviews WHERE NOT flagged AND score > 0 ORDER BY score DESC, review_id LIMIT $runners_up
), kept AS MATERIALIZED (
    SELECT unnest(from_json($kept, '[{"kind": "VARCHAR", "id": "VARCHAR"}]'), recursive := true)
), accounts AS MATERIALIZED (
    SELECT reviewer, score, flagged, campaign, reviews AS written, reasons, teaches
    FROM reviewers
    WHERE flagged OR reviewer IN (FROM runners_up UNION FROM suggested UNION SELECT id FROM kept WHERE kind = 'reviewer')
), pulls AS MATERIALIZED (
    SELECT one.*, coalesce(product_name, product) AS name,
        coalesce(abs(one.rating - coalesce(adjusted_rating, 3)), 1) / products.reviews AS pull
    FROM (
        SELECT review_id, reviewer, product, score, flagged, campaign, rating, date,
            flagged OR review_id IN (FROM doubtful UNION SELECT id FROM kept WHERE kind = 'review') AS listed
        FROM reviews WHERE listed OR reviewer IN (SELECT reviewer FROM accounts)
    ) AS one JOIN products USING (product)
), cases AS (
    SELECT 'campaign' AS kind, campaign AS id, NULL AS name, campaign, NULL AS reviewer, score, true AS flagged,
        score * coalesce(nullif(harm, 0), pull, 0) AS harm, NULL::DOUBLE AS teaches, reviews::BIGINT AS written,
        first_date::DATE AS first, last_date::DATE AS last, products AS about, reasons AS why
    FROM campaigns LEFT JOIN (SELECT campaign, sum(pull) AS pull FROM pulls GROUP BY ALL) USING (campaign)
    UNION ALL
    SELECT 'reviewer', reviewer, NULL, campaign, reviewer, score, flagged, coalesce(score * pull, 0), teaches,
        written, first::DATE, last::DATE, about, reasons
    FROM accounts LEFT JOIN (
        SELECT reviewer, list(DISTINCT product) AS about,
            coalesce(sum(pull) FILTER (flagged), sum(pull)) AS pull,
            coalesce(min(date) FILTER (flagged), min(date)) AS first,
            coalesce(max(date) FILTER (flagged), max(date)) AS last
        FROM pulls GROUP BY ALL
    ) USING (reviewer)
    UNION ALL
    SELECT 'review', review_id, NULL, campaign, reviewer, score, flagged, coalesce(score * pull, 0), NULL, 1,
        date::DATE, date::DATE, [product], concat(format('{:.2g} ★ for ', rating), name, ', in ' || campaign)
    FROM pulls WHERE listed
    UNION ALL
    SELECT 'product', product, product_name, NULL, NULL, NULL, flagged_reviews > 0, coalesce(pull, 0), NULL,
        reviews, first::DATE, last::DATE, [product],
        concat(
            format('{} of {} reviews are flagged.', flagged_reviews, reviews),
            format(' Without them it has {:.2f} stars, not {:.2f}.', adjusted_rating, rating)
        )
    FROM products LEFT JOIN (
        SELECT product, sum(score * pull) AS pull, min(date) AS first, max(date) AS last
        FROM pulls WHERE flagged GROUP BY ALL
    ) USING (product)
    WHERE flagged_reviews > 0 OR product IN (SELECT id FROM kept WHERE kind = 'product')
)
SELECT *, kind || ':' || id AS key, 'campaign:' || campaign AS campaign_key,
    if(kind = 'review', 'reviewer:' || reviewer, NULL) AS author_key
FROM cases
-- With no flag, there is no harm to speak of, so the runners-up follow by score.
ORDER BY flagged DESC, round(if(flagged, harm, score), 6) DESC, list_position(['campaign', 'reviewer', 'review'], kind), id
