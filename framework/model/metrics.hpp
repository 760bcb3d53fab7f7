// Metrics, from predictions alone, so that stored ones can be measured again and resampled.
#pragma once

#include <map>
#include <memory>
#include <ssvm/views.hpp>

#include "data/dataset.hpp"

namespace ssvm {

/// What the labels of lines are, as far as the host's own metrics go. It is stored as a number.
enum class LabelKind : std::uint8_t { other = 0, classes = 1, chunk_tags = 2, sets = 3, numbers = 4 };

/// A metric is Σ numerator / Σ denominator over examples, or its root, unless it is pooled: the host then takes it from
/// all the labels or scores at once.
struct MetricKind {
  std::string name;
  bool higher_is_better = false;
  bool root = false;
  bool is_pooled = false;
};

/// A model's predictions for some examples, and how good each is.
struct Predictions {
  std::size_t size() const { return example_start.size() - 1; }

  std::vector<Ratio> ratios;  // examples × the metrics that are not pooled; empty for unlabelled data
  Starts example_start{0};
  std::vector<std::string> predicted, truth;  // for each line; a class or a tag that is not known is empty
  LabelKind kind = LabelKind::other;
  std::vector<std::string> labels = {};  // the model's
  std::vector<double> scores = {};       // with two classes, each example's lead of the later one
  std::size_t no_output = 0;             // examples for which the oracle found none
};

/// All that decides which pooled metrics a task has.
struct Labelling {
  LabelKind kind;
  std::size_t labels;
  bool has_scores;              // as Predictions has them
  bool has_many_lines = false;  // in an example, as a picture has
};

std::vector<MetricKind> pooled_metrics(const Labelling& labelling);

/// How a label, or a type of chunk, has fared. 0/0 is 0.
struct LabelScore {
  double count() const { return right + missed; }
  bool occurs() const { return count() + extra > 0; }
  double precision() const { return right > 0 ? right / (right + extra) : 0; }
  double recall() const { return right > 0 ? right / count() : 0; }
  double f1() const { return right > 0 ? 2 * right / (2 * right + extra + missed) : 0; }
  double iou() const { return right > 0 ? right / (right + extra + missed) : 0; }

  std::string label;
  double right = 0, extra = 0, missed = 0;
};

/// For each label that was true or predicted, or each type of chunk; empty for other kinds.
std::vector<LabelScore> by_label(const Predictions& predictions);

/// What the metrics of scores and of regression need of each example.
struct NumbersOfExamples {
  void add(const Predictions& predictions);

  std::vector<double> scores;
  std::vector<bool> is_positive;         // beside each score
  std::vector<double> targets, guesses;  // the labels as numbers
};

struct Pool;

/// Measures predictions, which must outlive it.
class Measurer {
 public:
  Measurer(const Predictions& predictions, std::vector<MetricKind> kinds);

  std::size_t examples() const { return predictions_.ratios.size() / ratio_count_; }
  /// With example e counted times[e] times.
  double value(const std::string& metric, std::span<const double> times) const;
  /// Each metric that the predictions allow, with every example counted once.
  std::map<std::string, double> all() const;

 private:
  double of_ratios(std::size_t metric, std::span<const double> times) const;

  const Predictions& predictions_;
  std::vector<MetricKind> kinds_;
  std::size_t ratio_count_;
  std::shared_ptr<NumbersOfExamples> numbers_;
  std::shared_ptr<const Pool> pool_;
};

}  // namespace ssvm
