"""Adapters for scikit-learn 1.9.1."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import Perceptron


def perceptron(task):
    model, weights = Perceptron(fit_intercept=False), np.zeros(task.d)
    for _ in range(task.T):
        x, y = task.play(weights)
        weights = model.partial_fit([x], [y], classes=[-1, 1]).coef_[0]


def adaboost(task):
    class Weak(ClassifierMixin, BaseEstimator):
        def fit(self, X, y, sample_weight):
            self.classes_, self.guesses_ = np.array([-1, 1]), task.weak_learner(sample_weight[:-2])
            return self

        def predict(self, X):
            return np.append(self.guesses_, [-1, 1])

    # Two examples of no weight, since it needs to see both labels.
    y, weights = np.append(task.y, [-1, 1]), np.append(np.ones(len(task.y)), [0, 0])
    model = AdaBoostClassifier(Weak(), n_estimators=task.T).fit(y[:, None], y, weights)
    return model.decision_function(y[:, None])[:-2]
