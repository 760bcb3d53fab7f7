#include "host/scored_example.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scoring/simd.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace ssvm {
namespace {

double* zeroed(Vector& buffer, std::size_t count) {
  std::fill_n(room_for(buffer, count), count, 0);
  return buffer.data();
}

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
  return !features.has(SSVM_ITEMS) && task.shape.parts == task.example->lines &&
         (task.shape.states <= features.fitted().labels.size() || features.has(SSVM_HIDDEN_STATES));
}

void ScoredExample::select(std::size_t example) {
  const Examples& examples = problem_.examples;
  index_ = example;
  query_.task = examples[example];
  hidden_states_ = examples.hidden_states(example);
  is_latent_ = examples.is_latent(example);
  if (!is_latent_) return;
  const bool is_completed = problem_.completed != nullptr && !(*problem_.completed)[example].empty();
  if (!is_completed) examples.stand_in(example, stand_in_);
  query_.task.truth = is_completed ? (*problem_.completed)[example].data() : stand_in_.data();
}

ssvm_case ScoredExample::visible_case(ConstOutput y) const {
  ssvm_case visible = seen();
  shown_.resize(y.size());
  shown_truth_.resize(y.size());
  for (std::size_t part = 0; part < y.size(); ++part) {
    shown_[part] = y[part] / static_cast<std::int32_t>(hidden_states_);
    shown_truth_[part] = visible.truth[part] == SSVM_UNKNOWN ? shown_[part] : visible.truth[part];
  }
  visible.shape.states /= hidden_states_;
  visible.truth = shown_truth_.data();
  return visible;
}

void ScoredExample::load(std::size_t example, const ssvm_scores& scores) {
  select(example);
  query_.scores = scores;
  largest_beside_unary_.reset();
  if (!problem_.features.has(SSVM_NO_POTENTIALS)) require_memory(*this);
  if (has_items()) return load_items();
  const Instance& features = problem_.features;
  const Shape& shape = query_.task.shape;
  const std::size_t square = shape.states * shape.states;
  ssvm_potentials& phi = query_.potentials;
  if (features.fills_potentials()) {
    const std::size_t stride = padded(shape.states);
    phi = {{zeroed(unary_, shape.parts * stride), stride}, nullptr, stride, 0};
    if (!features.has(SSVM_SHARED_PAIRS)) {
      phi.pair_stride = shape.states;
      phi.edge_step = square;
    }
    phi.pairs = zeroed(pairs_, (phi.edge_step == 0 ? shape.states * stride : shape.edge_count * square) + SSVM_LANES);
    if (shape.parts > 0) features.call(features.features().potentials, &query_.task, &scores, &phi);
  } else if (const ssvm_table& edges = scores.block[SSVM_EDGE]; features.layout().edge.columns > 0) {
    phi = {scores.block[SSVM_INPUT], edges.data, shape.states, edges.stride};
  } else {
    phi = {scores.block[SSVM_INPUT], scores.block[SSVM_CONSTANT].data, scores.block[SSVM_CONSTANT].stride, 0};
  }
}

void ScoredExample::load_items() {
  const Instance& features = problem_.features;
  const std::size_t items = query_.task.shape.states;
  query_.potentials = {{zeroed(unary_, padded(items)), padded(items)}, nullptr, 0, 0};
  if (features.fills_potentials()) {
    if (query_.task.shape.parts > 0)
      features.call(features.features().potentials, &query_.task, &query_.scores, &query_.potentials);
    return;
  }
  const std::size_t columns = features.layout().input.columns;
  const Table theta(query_.scores.block[SSVM_INPUT]);
  for (std::size_t first = 0; first < items; first += columns)
    std::copy_n(theta.row(first / columns), std::min(columns, items - first), &unary_[first]);
}

double ScoredExample::largest_beside_unary() const {
  if (largest_beside_unary_) return *largest_beside_unary_;
  const Potentials phi(query_.task, query_.potentials);
  const std::size_t tables =
      query_.potentials.edge_step == 0 ? std::min<std::size_t>(phi.edge_count, 1) : phi.edge_count;
  double largest = 0;
  for (std::size_t e = 0; e < tables; ++e)
    largest = std::max(largest, simd::sizes(phi.pairs(e), phi.states, phi.states).most);
  if (has_items()) {
    const Layout& layout = problem_.features.layout();
    const Scores theta(query_.scores);
    largest = std::max({largest, simd::sizes(theta.input, phi.example.rows.count, layout.input.columns).most,
                        simd::sizes(theta.constant, layout.constant.rows, layout.constant.columns).most});
  }
  largest_beside_unary_ = largest;
  return largest;
}

double ScoredExample::score(ConstOutput y) {
  if (problem_.features.has(SSVM_NO_POTENTIALS | SSVM_ITEMS)) return score_of_terms(y);
  return Potentials(query_.task, query_.potentials).score(y);
}

double ScoredExample::score_of_terms(ConstOutput y) {
  double sum = 0;
  for (const ssvm_term& term : terms(y)) {
    sum += term.coefficient * Table(query_.scores.block[term.block])(term.row, term.column);
  }
  return sum;
}

double ScoredExample::loss(ConstOutput y) const {
  const Instance& loss = problem_.loss;
  double value = NAN;
  if (has_items() && loss.loss().by_counts != nullptr) {
    const auto [extra, missed] = counts(y);
    loss.call(loss.loss().by_counts, task().truth.size(), extra, missed, &value);
  } else if (is_latent_) {
    const ssvm_case visible = visible_case(y);
    loss.call(loss.loss().value, &visible, shown_.data(), &value);
  } else {
    loss.call(loss.loss().value, &query_.task, y.data(), &value);
  }
  return checked(value);
}

double ScoredExample::checked(double value) const {
  const Instance& loss = problem_.loss;
  if (!std::isfinite(value) || (value < 0 && loss.loss().is_signed == 0)) {
    loss.blame(fmt::format("it returned {}, and a loss must be finite and not negative", value));
  }
  return value;
}

bool ScoredExample::allows(ConstOutput y) const {
  const Instance& features = problem_.features;
  int allowed = 1;
  if (features.features().allows != nullptr)
    features.call(features.features().allows, &query_.task, y.data(), &allowed);
  return allowed != 0;
}

Counts ScoredExample::counts(ConstOutput y) const {
  const ConstOutput truth = task().truth;
  const ConstOutput items = output_of(y.data(), y.size());
  const auto is_true = [&](std::int32_t item) {
    return item != SSVM_UNSEEN && std::ranges::binary_search(truth, item);
  };
  const std::size_t right = std::ranges::count_if(items, is_true);
  return {items.size() - right, truth.size() - right};
}

std::size_t ScoredExample::mistakes(ConstOutput y) const {
  if (is_latent_) {
    const Case visible(visible_case(y));
    return visible.mistakes(shown_);
  }
  if (!has_items()) return task().mistakes(y);
  const auto [extra, missed] = counts(y);
  return extra + missed;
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

ssvm_table ScoredExample::item_costs() {
  const Instance& plugin = problem_.loss;
  const std::size_t items = query_.task.shape.states;
  const std::span costs(room_for(losses_, padded(items)), items);
  plugin.call(plugin.loss().per_item, &query_.task, costs.data());
  const auto is_cost = [](double cost) { return cost >= 0 && cost < HUGE_VAL; };
  std::ptrdiff_t sound = std::ranges::count_if(costs, is_cost);
  for (const std::int32_t item : task().truth)
    sound += (is_cost(-costs[item]) ? 1 : 0) - (is_cost(costs[item]) ? 1 : 0);
  if (sound != std::ssize(costs))
    plugin.blame("its costs per item must be finite, at most 0 for true items and at least 0 for others");
  return {costs.data(), padded(items)};
}

/// By extra and missed items.
ssvm_table ScoredExample::losses_by_counts() {
  const Instance& plugin = problem_.loss;
  const Case known = task();
  const std::size_t stride = padded(known.truth.size() + 1);
  const Table table(ssvm_table{room_for(losses_, (known.parts + 1) * stride), stride});
  for (std::size_t extra = 0; extra <= known.parts; ++extra) {
    for (std::size_t missed = 0; missed <= known.truth.size(); ++missed) {
      plugin.call(plugin.loss().by_counts, known.truth.size(), extra, missed, &table(extra, missed));
      checked(table(extra, missed));
    }
  }
  return table;
}

ssvm_table ScoredExample::loss_table(unsigned form) {
  if (form == SSVM_ANY_LOSS) return {};
  if (form == SSVM_PER_ITEM) return item_costs();
  if (form == SSVM_BY_COUNTS) return losses_by_counts();
  if (!is_latent_) return table_of(form, query_.task);
  return form == SSVM_PER_PART ? costs_of_hidden_states() : table_of(form, visible_case(task().truth));
}

/// Each state costs what its label does, and nothing where the true one is unknown.
ssvm_table ScoredExample::costs_of_hidden_states() {
  const Case known(seen());
  const Table by_label = table_of(SSVM_PER_PART, visible_case(task().truth));
  const Table costs(ssvm_table{zeroed(hidden_losses_, known.parts * padded(known.states)), padded(known.states)});
  for (std::size_t part = 0; part < known.parts; ++part) {
    for (std::size_t first = 0, label = 0; known.truth[part] != SSVM_UNKNOWN && first < known.states;
         first += hidden_states_, ++label)
      std::fill_n(&costs(part, first), hidden_states_, by_label(part, label));
  }
  return costs;
}

ssvm_table ScoredExample::table_of(unsigned form, const ssvm_case& task) {
  const Instance& plugin = problem_.loss;
  const ssvm_loss& functions = plugin.loss();
  const Shape& shape = task.shape;
  const auto on = static_cast<std::size_t>(form == SSVM_BY_CONFUSION ? std::ranges::count(Case(task).truth, 1) : 0);
  const auto [rows, columns] = form == SSVM_PER_PART      ? std::pair(shape.parts, shape.states)
                               : form == SSVM_BY_MISTAKES ? std::pair(std::size_t{1}, shape.parts + 1)
                                                          : std::pair(shape.parts - on + 1, on + 1);
  const ssvm_table table{room_for(losses_, rows * padded(columns)), padded(columns)};
  if (form == SSVM_BY_MISTAKES) {
    plugin.call(functions.by_mistakes, &task, table.data);
  } else if (form == SSVM_BY_CONFUSION) {
    plugin.call(functions.by_confusion, &task, table);
  } else if (functions.per_part != nullptr) {
    plugin.call(functions.per_part, &task, table);
  } else {
    for (std::int32_t state = 0; std::cmp_less(state, columns); ++state)
      plugin.call(functions.value, &task, &state, &table.data[state]);
  }
  const double least = functions.is_signed != 0 ? -HUGE_VAL : 0;
  bool valid = true;
  for (std::size_t r = 0; r < rows; ++r) {
    for (const double value : std::span(Table(table).row(r), columns)) valid &= value >= least && value < HUGE_VAL;
  }
  if (!valid) plugin.blame(fmt::format("its table {} holds NaN, infinity or a negative loss", describe_forms(form)));
  return table;
}

double ScoredExample::loss_by_table(unsigned form, const Table& table, ConstOutput y) const {
  const Case known = task();
  if (form == SSVM_ANY_LOSS) return loss(y);
  if (form == SSVM_BY_MISTAKES) return table(0, mistakes(y));
  if (form == SSVM_BY_COUNTS) return table(counts(y).extra, counts(y).missed);
  double sum = 0;
  if (form == SSVM_PER_ITEM) {
    std::vector<std::int32_t> wrong;
    std::ranges::set_symmetric_difference(output_of(y.data(), y.size()), known.truth, std::back_inserter(wrong));
    for (const std::int32_t item : wrong) sum += std::abs(table(0, item));
    return sum;
  }
  std::size_t extra = 0;
  for (std::size_t part = 0; part < known.parts; ++part) {
    if (form == SSVM_PER_PART) sum += table(part, y[part]);
    extra += y[part] > known.truth[part] ? 1 : 0;
  }
  return form == SSVM_PER_PART ? sum : table(extra, known.mistakes(y) - extra);
}

std::span<const ssvm_term> ScoredExample::terms(ConstOutput y) {
  const Instance& features = problem_.features;
  ssvm_terms list{};
  do {
    if (terms_.size() < list.count) terms_.resize(list.count);
    list = {terms_.data(), 0, terms_.size()};
    features.call(features.features().terms, &query_.task, y.data(), &list);
  } while (list.count > list.capacity);

  const Layout& layout = features.layout();
  const Example& example = *query_.task.example;
  const std::array rows{example.rows.count, example.edge_count, layout.constant.rows};
  const std::array columns{layout.input.columns, layout.edge.columns, layout.constant.columns};
  for (const ssvm_term& term : std::span(terms_).first(list.count)) {
    const auto block = static_cast<std::size_t>(term.block);
    if (block >= rows.size() || term.row >= rows[block] || term.column >= columns[block]) {
      features.blame(
          fmt::format("the term in row {}, column {} of block {} is out of range", term.row, term.column, block));
    }
    if (!std::isfinite(term.coefficient))
      features.blame(fmt::format("a term has the coefficient {}", term.coefficient));
  }
  return {terms_.data(), list.count};
}

void ScoredExample::constraint(ConstOutput y, double loss, Constraint& result) {
  const double scale = problem_.method.rescaling == SSVM_SLACK ? loss : 1;
  const auto as_term = [&](const ssvm_term& term, double sign) {
    return Term{{term.block, term.row, term.column}, sign * scale * term.coefficient};
  };
  difference_.clear();
  for (const ssvm_term& term : terms(task().truth)) difference_.push_back(as_term(term, 1));
  // Two outputs mostly list the same terms in the same places: cancel those before sorting the rest.
  const std::size_t true_count = difference_.size();
  for (std::size_t i = 0; const ssvm_term& term : terms(y)) {
    const Term other = as_term(term, -1);
    if (i < true_count && difference_[i].entry == other.entry) {
      difference_[i].coefficient += other.coefficient;
    } else {
      difference_.push_back(other);
    }
    ++i;
  }
  const auto is_zero = [](const Term& term) { return term.coefficient == 0; };
  std::erase_if(difference_, is_zero);
  std::ranges::sort(difference_, {}, &Term::entry);
  for (std::size_t i = 1; i < difference_.size(); ++i) {
    if (difference_[i].entry != difference_[i - 1].entry) continue;
    difference_[i].coefficient += difference_[i - 1].coefficient;
    difference_[i - 1].coefficient = 0;
  }
  result.clear();
  result.offset = loss;
  for (const Term& term : difference_) {
    if (is_zero(term)) continue;
    result.entries.push_back(term.entry);
    result.coefficients.push_back(term.coefficient);
  }
}

}  // namespace ssvm
