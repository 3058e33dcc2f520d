"""A stand-in for training a child: boosted trees, fitted to the table of real ones in children.csv.

python benchmarks/surrogate.py SEARCH       makes the table from a search of the text space
python benchmarks/surrogate.py              its error, by five-fold cross-validation
"""

import csv
import sys
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import KFold, cross_val_predict

from glyphnas.evaluation.agreement import kendall_tau
from glyphnas.experiments.show import read_search
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.documents import load_space
from glyphnas.search_space.traits import traits

TABLE = Path(__file__).with_name("children.csv")
SPACE = load_space("text")
NOISE = 0.008


class Surrogate:
    def __init__(self) -> None:
        if not TABLE.exists():
            sys.exit(f"{TABLE}: missing; make it from a search of 1,000 children or more")
        with TABLE.open() as file:
            rows = list(csv.DictReader(file))
        built = [SPACE.build(list(map(int, row["decisions"].split()))) for row in rows]
        self._columns = DictVectorizer(sparse=False)
        self.inputs = self._columns.fit_transform(map(_named, built))
        self.rewards = np.array([float(row["reward"]) for row in rows])
        self.trees = GradientBoostingRegressor(
            n_estimators=300, learning_rate=0.03, subsample=0.6, max_features=0.2, random_state=0
        ).fit(self.inputs, self.rewards)

    def value(self, architecture: Architecture) -> float:
        return float(self.trees.predict(self._columns.transform(_named(architecture)))[0])

    def reward(self, architecture: Architecture, random: Random) -> float:
        return random.gauss(self.value(architecture), NOISE)


@cache
def surrogate() -> Surrogate:
    return Surrogate()


def _named(architecture: Architecture) -> dict[str, float]:
    return {repr(trait): amount for trait, amount in traits(architecture).items()}


if __name__ == "__main__":
    for search in sys.argv[1:2]:
        with TABLE.open("w") as table:
            print("decisions,origin,reward", file=table)
            for child in read_search(Path(search)).screened:
                decisions = " ".join(map(str, child.proposal.decisions))
                if child.reward is not None:
                    print(f"{decisions},{child.proposal.origin},{child.reward:.4f}", file=table)
    fitted, folds = surrogate(), KFold(5, shuffle=True, random_state=0)
    guessed = cross_val_predict(fitted.trees, fitted.inputs, fitted.rewards, cv=folds)
    print(
        f"{len(guessed)} children, spread {fitted.rewards.std():.3f}; error "
        f"{np.std(guessed - fitted.rewards):.3f}, τ {kendall_tau(guessed, fitted.rewards):.2f}"
    )
