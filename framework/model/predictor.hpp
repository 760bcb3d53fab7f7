#pragma once

#include "model/evaluate.hpp"
#include "model/mismatch.hpp"

namespace ssvm {

class ScoredExample;
class Search;

/// A model with its plugins open.
class Predictor {
 public:
  /// Refuses a model whose plugins are missing or no longer fit its weights.
  Predictor(std::shared_ptr<const Model> model, const Registry& registry);
  Predictor(Model model, const Registry& registry) : Predictor(std::make_shared<Model>(std::move(model)), registry) {}

  const Model& model() const { return model_; }
  const Instance& features() const { return features_; }
  /// Where a plugin's version is not the one that trained the model.
  Notes notes() const;

  /// If any label is missing, the examples count as unlabelled.
  std::shared_ptr<const Examples> bind(Dataset data) const;
  /// Holds such examples against the training input, and returns all that the user should know of them.
  Notes review(const Examples& examples, IfMismatch response) const;
  /// Those of such examples that do have all their labels, or null.
  std::shared_ptr<const Examples> labelled_part(const Examples& examples) const;
  Predictions predict(const Examples& examples) const;
  /// Each metric of predictions for labelled examples.
  std::map<std::string, double> metrics(const Predictions& predictions) const;

  struct LineScores {
    std::vector<std::string> names;
    Matrix values;  // lines × names
  };
  /// For each line and label, the score of the best whole output that gives the line that label; or a line's one
  /// decision value.
  LineScores line_scores(const Examples& examples) const;
  /// The same, but for sets: how far the best set with each label leads the best without it.
  LineScores decision_values(const Examples& examples) const;
  /// Refuses a model that is neither calibrated nor a CRF.
  LineScores probabilities(const Examples& examples) const;
  /// For each line, which of its predicted label's hidden states it has.
  LineScores hidden_states(const Examples& examples) const;

  struct Alternative {
    std::vector<std::string> labels;  // of the example's lines
    double score;
  };
  struct Alternatives {
    std::vector<Alternative> outputs;
    std::optional<std::size_t>
        unmet_line;  // of the example, if no output keeps the given labels; they are then ignored
  };
  /// The best outputs of each of `some`.
  std::vector<Alternatives> best_outputs(const Examples& examples, const Subset& some, std::size_t wanted,
                                         bool keeps_given) const;
  /// For best_outputs() to keep the labels, but for ? and empty ones. Where outputs are not labels of lines, it keeps
  /// the truth's items.
  std::shared_ptr<const Examples> bind_given(Dataset data) const;
  /// For each example, roughly how many operations its line scores or its best outputs take.
  std::vector<double> work_of_line_scores(const Examples& examples) const;
  std::vector<double> work_of_best_outputs(const Examples& examples, std::size_t wanted) const;

  /// The kernel values of input rows [first, last) against the support vectors, which pad the columns.
  Matrix implicit_features(const Examples& examples, std::size_t first, std::size_t last) const;

 private:
  Problem problem(const Examples& examples) const { return {features_, loss_, oracle_, examples, {}}; }

  /// Calls visit(i, search) for each some[i], on all cores, with that example loaded.
  void search_each(const Examples& examples, const Subset& some, Model::Use use,
                   const std::function<void(std::size_t, Search&)>& visit) const;
  enum class Answer : std::uint8_t { scores, leads, probabilities };
  LineScores by_line(const Examples& examples, Answer answer) const;
  LineScores marginals(const Examples& examples) const;
  std::vector<double> work_of_each(const Examples& examples,
                                   const std::function<double(const ScoredExample&)>& work) const;

  std::shared_ptr<const Model> kept_;
  const Model& model_;
  Instance features_, loss_, oracle_;
};

}  // namespace ssvm
