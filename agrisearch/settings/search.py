"""The [search] table."""

from pydantic import Field

from agrisearch.settings.section import Section


class Weights(Section):
    """What each signal counts for. `eval --tune` fits these."""

    words: float = Field(default=0.7, ge=0, description="Weight of jieba's words.")
    bigrams: float = Field(default=1.0, ge=0, description="Weight of character pairs.")
    characters: float = Field(default=1.0, ge=0, description="Weight of single characters.")
    title: float = Field(default=0.3, ge=0, description="Weight of the title, beside the text's 1.")
    concepts: float = Field(default=1.0, ge=0, description="Weight of the query's concepts, under any name.")
    narrower: float = Field(default=0.5, ge=0, description="Share of that weight for narrower concepts.")
    vectors: float = Field(default=1.0, ge=0, description="Multiplies the model's own share of the score.")
    pagerank: float = Field(
        default=0.03, ge=0, le=0.5, description="The most that PageRank adds to a score of 1."
    )


class SearchSettings(Section):
    weights: Weights = Weights()
    log_queries: bool = Field(
        default=True, description="Keep the queries asked of the server, with no addresses."
    )
