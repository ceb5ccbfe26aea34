"""Several copies of one model, with their weights stacked."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from flax import linen as nn
from jaxtyping import PRNGKeyArray

from jgdn.models.base import Attended, Forecast, Forecaster, Step, Variables, Windows
from jgdn.ops.loops import on_cpu


def over_members(function: Callable[..., Any], *stacked: Any) -> Any:
    """`function` of each member. An accelerator runs them all at once; one fills a CPU, and stays in its cache."""
    if len(jax.tree.leaves(stacked)[0]) == 1:
        return jax.tree.map(lambda part: part[None], function(*jax.tree.map(lambda part: part[0], stacked)))
    if on_cpu():
        return jax.lax.map(lambda member: function(*member), stacked)
    return jax.vmap(function)(*stacked)


class Ensemble(Forecaster):
    """The mean forecast of `size` members. Each variable is the member's own, with the members as a first axis.

    >>> from jgdn.models import GDN
    >>> model = Ensemble.of(GDN(), size=3)
    >>> model.apply(model.initialise(jax.random.key(0), sensors=4), jnp.ones((8, 5, 4))).shape
    (8, 4)
    """

    member: Forecaster = Forecaster()
    size: int = 1

    @classmethod
    def of(cls, member: Forecaster, size: int) -> Forecaster:
        """An ensemble of one is that member itself."""
        return member if size == 1 else cls(member.config, member.sensor_names, member, size)

    def __call__(self, windows: Windows, step: Step | None = None) -> Forecast:
        return over_members(lambda variables: self.member.forecast(variables, windows), dict(self.variables)).mean(0)

    @nn.nowrap
    def initialise(self, key: PRNGKeyArray, sensors: int) -> Variables:
        return over_members(lambda key: self.member.initialise(key, sensors), jax.random.split(key, self.size))

    @nn.nowrap
    def attended(self, variables: Variables, windows: Windows) -> Attended:
        sources, weights = over_members(lambda variables: self.member.attended(variables, windows), variables)
        return Attended(jnp.concatenate(sources, axis=1), jnp.concatenate(weights, axis=2) / self.size)

    @nn.nowrap
    def freeze(self, variables: Variables) -> Variables:
        return over_members(self.member.freeze, variables)
