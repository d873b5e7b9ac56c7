"""R1 with a scikit-learn estimator in place of the task's oracle, on arrays drawn player by player."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier


def learn(task):
    plan, failures, models = task.schedule, np.zeros(task.k), []
    for _ in range(plan["rounds"]):
        weights = plan["factor"] ** (failures - failures.max())
        counts = task.rng.multinomial(plan["training_samples"], weights / weights.sum())
        parts = [task.draw(player, count, training=True) for player, count in enumerate(counts)]
        X, y = np.vstack([part.X for part in parts]), np.hstack([part.y for part in parts])
        models.append(DecisionTreeClassifier(max_depth=1).fit(X, y))
        for player in range(task.k):
            test = task.draw(player, plan["test_samples"])
            failures[player] += np.mean(models[-1].predict(test.X) != test.y) > plan["threshold"]
    return lambda X: np.mean([model.predict(X) for model in models], axis=0) > 0.5
