#pragma once

#include "model/evaluate.hpp"

namespace ssvm {

/// A model with its plugins open.
class Predictor {
 public:
  /// Refuses a model whose plugins are missing or no longer fit its weights.
  Predictor(Model model, const Registry& registry);

  const Model& model() const { return model_; }
  const Instance& features() const { return features_; }
  /// Where a plugin's version is not the one that trained the model.
  std::vector<std::string> notes() const;

  /// If any label is missing, the examples count as unlabelled.
  std::shared_ptr<const Examples> bind(Dataset data) const;
  /// Those of such examples that do have all their labels, or null.
  std::shared_ptr<const Examples> labelled_part(const Examples& examples) const;
  Predictions predict(const Examples& examples) const;
  /// Each metric of predictions for labelled examples.
  std::map<std::string, double> metrics(const Predictions& predictions) const;

  struct LineScores {
    std::vector<std::string> names;
    Matrix values;  // lines × names
  };
  /// Each line's score for each label, or its one decision value.
  LineScores line_scores(const Examples& examples) const;
  /// The kernel values of input rows [first, last) against the support vectors, which pad the columns.
  Matrix implicit_features(const Examples& examples, std::size_t first, std::size_t last) const;

 private:
  Problem problem(const Examples& examples) const { return {features_, loss_, oracle_, examples, {}}; }

  Model model_;
  Instance features_, loss_, oracle_;
};

}  // namespace ssvm
