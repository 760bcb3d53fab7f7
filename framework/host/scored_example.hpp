#pragma once

#include <optional>

#include "host/constraint.hpp"
#include "host/hidden_states.hpp"
#include "host/problem.hpp"

namespace ssvm {

/// Whether the part of each line is that line's label.
bool states_are_labels(const Instance& features, const ssvm_case& task);

/// One example under one w, and the calls on the features and the loss. Each checks what the plugin
/// returns. Buffers are reused from one example to the next, so each thread needs its own.
class ScoredExample {
 public:
  explicit ScoredExample(const Problem& problem)
      : problem_(problem), hidden_(problem.features.outputs().is_factor_graph()) {}

  /// Enough for the calls on the loss and on Ψ.
  void select(std::size_t example);
  /// The tables must outlive the calls that follow.
  void load(std::size_t example, const ssvm_scores& scores);

  const Problem& problem() const { return problem_; }
  std::size_t index() const { return index_; }
  const ssvm_query& query() const { return query_; }
  std::string where() const { return problem_.examples.data().where(index_); }
  /// Its truth is an output, or a stand-in for one, even where the example's own is only partly seen.
  Case task() const { return query_.task; }
  /// The example's own, whose truth has labels and may have SSVM_UNKNOWN.
  const ssvm_case& seen() const { return problem_.examples[index_]; }
  bool is_latent() const { return is_latent_; }
  std::size_t hidden_states() const { return hidden_states_; }
  std::size_t known_parts() const { return problem_.examples.known_parts(index_); }
  const OutputKind& kind() const { return is_latent_ ? hidden_ : problem_.features.outputs(); }
  States truth() const { return {query_.task.truth, query_.task.truth + query_.task.shape.parts}; }
  /// Of the unary potentials.
  std::size_t rows() const { return kind().unary_rows(query_.task.shape); }

  /// As OutputKind gives it.
  double largest_beside_unary() const;
  /// w·Ψ, from the potentials where there are any.
  double score(ConstOutput y);
  double score_of_terms(ConstOutput y);
  double loss(ConstOutput y) const;
  /// Whether the loss's `value` surely reads items. Beside `by_counts`, it may be meant for states instead.
  bool has_value_of_items() const { return problem_.loss.plugin().is_only_for_items(problem_.features.layout()); }
  /// Its loss is then known only per part.
  bool has_weighted_parts() const { return problem_.weighs_parts(); }
  /// Whether y is an output, both to the features and to the oracle.
  bool allows(ConstOutput y) const;
  bool oracle_allows(ConstOutput y) const;

  /// The parts that show a wrong label, or the extra and missed items.
  std::size_t mistakes(ConstOutput y) const { return kind().mistakes(query_.task, y); }
  /// One label for each of the example's lines. Those that the output leaves open stay as they are.
  void spell(ConstOutput y, std::span<std::string> lines) const;

  /// The loss's table for one of its forms, valid until the next call.
  ssvm_table loss_table(unsigned form);
  /// Δ as that table gives it.
  double loss_by_table(unsigned form, const Table& table, ConstOutput y) const {
    return kind().look_up_loss(query_.task, form, table, y);
  }
  /// Blames the loss if its value for y is off by more than this fraction, either from that table or from the form by
  /// which loss() has found `known`.
  void require_true_loss(unsigned form, const Table& table, ConstOutput y, double known, double tolerance) const;

  /// The constraint of y, given its loss: a = Ψ(truth) − Ψ(y), times the loss under slack rescaling.
  void constraint(ConstOutput y, double loss, Constraint& result);
  /// Ψ(y), valid until the next call.
  std::span<const ssvm_term> terms(ConstOutput y);
  /// The expectation of Ψ, or the part of it that these marginals make. It is valid until the next call on either.
  std::span<const ssvm_term> expected_terms(std::span<const Marginal> marginals);

 private:
  void take_truth_of_latent();
  void weigh_losses();
  void weigh_potentials();
  template <class Function, class... Args>
  std::span<const ssvm_term> checked_terms(Function function, Args... args);

  const Problem& problem_;
  std::size_t index_ = 0;
  bool is_latent_ = false;
  std::size_t hidden_states_ = 1;
  ssvm_query query_{};
  HiddenStates hidden_;
  PotentialBuffers potentials_;
  Vector losses_, weighted_;
  ssvm_table plain_losses_{}, weighted_losses_{};  // in those, if the parts are weighted
  mutable std::optional<double> largest_beside_unary_;
  States stand_in_;

  std::vector<ssvm_term> terms_;
  TermDifference difference_;
};

}  // namespace ssvm
