#pragma once

#include "host/problem.hpp"
#include "learners/summary.hpp"
#include "model/metrics.hpp"
#include "model/model.hpp"

namespace ssvm {

// What an output means is told from what the plugin declares and from the shapes that it gives the examples.

/// Whether each example is a line of its own, whose output is one state.
bool picks_one_class(const Instance& features, const Examples& examples);
LabelKind label_kind(const Instance& features, const Examples& examples);

/// The plugin's own metrics, then `loss`, then `error` where predictions are outputs, then the pooled ones.
std::vector<MetricKind> metric_kinds(const Instance& features, const Examples& examples);
std::vector<MetricKind> metric_kinds(const Instance& features, const Predictions& predictions);

/// A plugin need not be able to spell its outputs until someone wants to read them.
enum class Spelling : std::uint8_t { if_possible, required };

/// Predicts for the examples and, if they have labels, measures each prediction. `input_scores` spares a kernel model
/// its work, unless it is empty.
Predictions evaluate(const Problem& problem, const Model& model, const Subset& examples,
                     Spelling spelling = Spelling::required, const Matrix& input_scores = {});

/// The choices of a seeded sample of the problem's examples, to calibrate on. It takes its `share` of the choices that
/// are enough for that, and at most a tenth of the searches that training took. Empty if outputs are not labels of
/// lines.
ChoiceSample sample_choices(const Problem& problem, const Model& model, double share, const Summary& training);

}  // namespace ssvm
