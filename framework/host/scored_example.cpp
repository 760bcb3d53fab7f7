#include "host/scored_example.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/error.hpp"
#include "support/memory.hpp"

namespace ssvm {
namespace {

/// A search takes about three tables of the size of the potentials. Filling the first would be a waste.
void require_memory(const ScoredExample& example) {
  constexpr double surely_enough = 1e8;
  const double bytes = 3.0 * sizeof(double) * static_cast<double>(example.rows() * example.task().states);
  if (bytes < surely_enough || bytes < memory_limit()) return;
  throw LackOfMemory(
      fmt::format("{}: {}: this example needs about {:.2g} GB", example.where(), out_of_memory, bytes / 1e9));
}

}  // namespace

bool states_are_labels(const Instance& features, const ssvm_case& task) {
  return !features.outputs().has_items() && task.shape.parts == task.example->lines &&
         (task.shape.states <= features.fitted().labels.size() || features.has(SSVM_HIDDEN_STATES));
}

void ScoredExample::select(std::size_t example) {
  const Examples& examples = problem_.examples;
  index_ = example;
  query_.task = examples[example];
  query_.layout = &problem_.features.layout();
  query_.example_number = examples.data().number_of(example);
  hidden_states_ = examples.hidden_states(example);
  is_latent_ = examples.is_latent(example);
  if (is_latent_) take_truth_of_latent();
  if (has_weighted_parts()) weigh_losses();
}

void ScoredExample::take_truth_of_latent() {
  hidden_.select(seen(), hidden_states_);
  const bool is_completed = problem_.completed != nullptr && !(*problem_.completed)[index_].empty();
  if (!is_completed) problem_.examples.stand_in(index_, stand_in_);
  query_.task.truth = is_completed ? (*problem_.completed)[index_].data() : stand_in_.data();
}

void ScoredExample::weigh_losses() {
  const Shape& shape = query_.task.shape;
  plain_losses_ = kind().loss_table(problem_.loss, query_.task, SSVM_PER_PART, losses_);
  weighted_losses_ = {zeros_in(weighted_, shape.parts * plain_losses_.stride), plain_losses_.stride};
  for (std::size_t part = 0; part < shape.parts; ++part) {
    const double weight = problem_.weight_of(index_, part);
    for (std::size_t state = 0; state < shape.states; ++state)
      Table{weighted_losses_}(part, state) = weight * Table(plain_losses_)(part, state);
  }
}

double ScoredExample::loss(ConstOutput y) const {
  if (has_weighted_parts()) return kind().look_up_loss(query_.task, SSVM_PER_PART, weighted_losses_, y);
  return kind().loss(problem_.loss, query_.task, y);
}

void ScoredExample::load(std::size_t example, const ssvm_scores& scores) {
  select(example);
  query_.scores = scores;
  largest_beside_unary_.reset();
  if (!problem_.features.has(SSVM_NO_POTENTIALS)) require_memory(*this);
  query_.potentials = kind().potentials(problem_.features, query_, potentials_);
  if (problem_.weighs_labels_apart()) weigh_potentials();
}

/// With its loss and its terms, that multiplies a label's whole hinge.
void ScoredExample::weigh_potentials() {
  const Table unary(query_.potentials.unary);
  for (std::size_t part = 0; part < query_.task.shape.parts; ++part) {
    for (double& potential : std::span(unary.row(part), 2)) potential *= problem_.weight_of(index_, part);
  }
}

double ScoredExample::largest_beside_unary() const {
  if (!largest_beside_unary_) largest_beside_unary_ = kind().largest_beside_unary(problem_.features.layout(), query_);
  return *largest_beside_unary_;
}

double ScoredExample::score(ConstOutput y) {
  if (!kind().is_factor_graph()) return score_of_terms(y);
  return Potentials(query_.task, query_.potentials).score(y);
}

double ScoredExample::score_of_terms(ConstOutput y) { return score_of(terms(y), query_.scores); }

bool ScoredExample::allows(ConstOutput y) const {
  const Instance& features = problem_.features;
  int allowed = 1;
  if (features.features().allows != nullptr)
    features.call(features.features().allows, &query_.task, y.data(), &allowed);
  return allowed != 0 && oracle_allows(y);
}

bool ScoredExample::oracle_allows(ConstOutput y) const {
  const Instance& oracle = problem_.oracle;
  int allowed = 1;
  if (oracle.oracle().allows != nullptr) oracle.call(oracle.oracle().allows, &query_, y.data(), &allowed);
  return allowed != 0;
}

void ScoredExample::spell(ConstOutput y, std::span<std::string> lines) const {
  const Instance& features = problem_.features;
  if (features.features().spell == nullptr) {
    if (!states_are_labels(features, query_.task))
      features.blame("its states are not labels, so it must define spell()");
    for (std::size_t line = 0; line < lines.size(); ++line) {
      if (y[line] != SSVM_UNSEEN) lines[line] = features.fitted().labels[y[line] / hidden_states_];
    }
    return;
  }
  if (std::ranges::count(y, SSVM_UNSEEN) > 0) return;
  ssvm_sink sink{};
  sink.host = &lines;
  sink.text = [](void* host, const char* text) {
    auto& left = *static_cast<std::span<std::string>*>(host);
    if (left.empty()) return;
    left.front() = text;
    left = left.subspan(1);
  };
  features.call(features.features().spell, &query_.task, y.data(), &sink);
}

ssvm_table ScoredExample::loss_table(unsigned form) {
  if (has_weighted_parts()) return weighted_losses_;
  return form == SSVM_ANY_LOSS ? ssvm_table{} : kind().loss_table(problem_.loss, query_.task, form, losses_);
}

void ScoredExample::require_true_loss(unsigned form, const Table& table, ConstOutput y, double known,
                                      double tolerance) const {
  const Instance& loss = problem_.loss;
  const auto require = [&](unsigned own_form, double declared, double value) {
    if (std::abs(declared - value) <= tolerance * std::abs(value)) return;
    loss.blame(fmt::format("its value ({:.9g}) disagrees with its declared form {} ({:.9g})", value,
                           describe_forms(own_form), declared));
  };
  if (has_weighted_parts())
    return require(SSVM_PER_PART, loss_by_table(SSVM_PER_PART, plain_losses_, y), kind().loss(loss, query_.task, y));
  if (loss.loss().by_counts != nullptr && has_value_of_items())
    require(SSVM_BY_COUNTS, known, loss_by_value(loss, query_.task, y));
  if (form != SSVM_ANY_LOSS && form != SSVM_BY_COUNTS) require(form, loss_by_table(form, table, y), known);
}

template <class Function, class... Args>
std::span<const ssvm_term> ScoredExample::checked_terms(Function function, Args... args) {
  const Instance& features = problem_.features;
  ssvm_terms list{};
  do {
    if (terms_.size() < list.count) terms_.resize(list.count);
    list = {terms_.data(), 0, terms_.size()};
    features.call(function, &query_.task, args..., &list);
  } while (list.count > list.capacity);

  const Layout& layout = features.layout();
  const Example& example = *query_.task.example;
  const std::array rows{example.rows.count, problem_.examples.inputs().edge.count(index_), layout.constant.rows};
  const std::array columns{layout.input.columns, layout.edge.columns, layout.constant.columns};
  const bool is_weighted = problem_.weighs_labels_apart();
  for (ssvm_term& term : std::span(terms_).first(list.count)) {
    const auto block = static_cast<std::size_t>(term.block);
    if (block >= rows.size() || term.row >= rows[block] || term.column >= columns[block]) {
      features.blame(
          fmt::format("the term in row {}, column {} of block {} is out of range", term.row, term.column, block));
    }
    require_finite_term(features, term);
    if (is_weighted) term.coefficient *= problem_.weight_of(index_, term.column);
  }
  return {terms_.data(), list.count};
}

std::span<const ssvm_term> ScoredExample::terms(ConstOutput y) {
  return checked_terms(problem_.features.features().terms, y.data());
}

std::span<const ssvm_term> ScoredExample::expected_terms(std::span<const Marginal> marginals) {
  return checked_terms(problem_.features.features().expected_terms, marginals.data(), marginals.size());
}

void ScoredExample::constraint(ConstOutput y, double loss, Constraint& result) {
  difference_.start_with(terms(task().truth), problem_.method.rescaling == SSVM_SLACK ? loss : 1);
  difference_.subtract(terms(y));
  difference_.write(loss, result);
}

}  // namespace ssvm
