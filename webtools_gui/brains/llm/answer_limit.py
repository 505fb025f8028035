"""How many tokens an answer may have, and what a server has taught us about saying so."""

_OWN_SERVER_TOKENS, _MOST_RAISED_TOKENS = 4_000, 32_000
LEAST_ANSWER_TOKENS = 1_000
"""However little of a run's budget is left, an answer is given this much room."""


class AnswerLimit:
    """Keeps a model that rambles from running far past the budget, or for ever on a slow machine."""

    def __init__(self, chosen: int | None, *, is_own_server: bool) -> None:
        self._is_chosen = chosen is not None
        self._tokens = chosen or (_OWN_SERVER_TOKENS if is_own_server else None)
        self.is_refused = False
        """The server has less room than the limit, and so is left to set its own."""
        self.key: str | None = None
        """The limit's key in a request, if the server refused the usual one."""

    def tokens(self, budget_left: int | None = None) -> int | None:
        if self.is_refused:
            return None
        if budget_left is None or budget_left >= (self._tokens or _OWN_SERVER_TOKENS):
            return self._tokens
        return min(max(budget_left, LEAST_ANSWER_TOKENS), self._tokens or _OWN_SERVER_TOKENS)

    def rename(self, request: str) -> None:
        """OpenAI's chat API has two keys for the limit, and many servers take only one of them."""
        self.is_refused = self.key is not None
        self.key = "max_tokens" if '"max_completion_tokens":' in request else "max_completion_tokens"

    def raise_limit(self) -> bool:
        """Raise a limit that the user did not choose, if it can go higher."""
        if self._is_chosen or self.is_refused or not self._tokens or self._tokens >= _MOST_RAISED_TOKENS:
            return False
        self._tokens = min(self._tokens * 4, _MOST_RAISED_TOKENS)
        return True
