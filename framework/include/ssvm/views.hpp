// The C structures of <ssvm/abi.h> as C++ plugins see them. Views own nothing.
#pragma once

#include <ssvm/abi.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ssvm {

using Example = ssvm_example;
using Shape = ssvm_shape;
using Edge = ssvm_edge;
using Layout = ssvm_layout;
using Option = ssvm_option;
using Metric = ssvm_metric;
using Ratio = ssvm_ratio;
using Marginal = ssvm_marginal;

/// One state per part, or else items in ascending order.
using Output = std::span<std::int32_t>;
using ConstOutput = std::span<const std::int32_t>;

/// An output of the C interface, without the filling that follows a list of items.
inline ConstOutput output_of(const std::int32_t* first, std::size_t parts) {
  if (first == nullptr) return {};
  const bool is_full = parts == 0 || first[parts - 1] != SSVM_NO_ITEM;
  return {first, is_full ? first + parts : std::find(first, first + parts, SSVM_NO_ITEM)};
}

/// The shape of outputs that take up to `most_taken` of so many items.
constexpr Shape item_shape(std::size_t items, std::size_t most_taken) { return {most_taken, items, 0, nullptr}; }

/// Takes the items of an output, in any order.
class ItemList {
 public:
  explicit ItemList(Output room) : room_(room) {}

  void add(std::size_t item) { push(static_cast<std::int32_t>(item)); }
  /// A true item that the model does not have, and so always misses.
  void add_unseen() { push(SSVM_UNSEEN); }
  /// Says that there is no output at all.
  void give_up() { room_[0] = SSVM_NO_OUTPUT; }

 private:
  void push(std::int32_t item) {
    if (count_ == room_.size()) throw std::length_error("the output has more items than its shape allows");
    room_[count_++] = item;
  }

  Output room_;
  std::size_t count_ = 0;
};

/// The potential of a state that must not be taken.
inline constexpr double forbidden = -std::numeric_limits<double>::infinity();

/// Thrown by a plugin to blame one line of an example; the host adds the file and the line number.
struct BadLine : std::runtime_error {
  BadLine(std::size_t at, const std::string& cause) : std::runtime_error(cause), line(at) {}
  std::size_t line;
};

/// The stride of a table with this many columns.
constexpr std::size_t padded(std::size_t columns) {
  return columns <= 1 ? columns : (columns + SSVM_LANES - 1) / SSVM_LANES * SSVM_LANES;
}

struct Table : ssvm_table {
  Table(const ssvm_table& table) : ssvm_table(table) {}
  double* row(std::size_t r) const { return data + r * stride; }
  double& operator()(std::size_t r, std::size_t c) const { return row(r)[c]; }
};

/// θ: each block's rows times its weights.
struct Scores {
  Scores(const ssvm_scores& scores)
      : input(scores.block[SSVM_INPUT]), edge(scores.block[SSVM_EDGE]), constant(scores.block[SSVM_CONSTANT]) {}
  Table input, edge, constant;
};

/// An example with the shape of its outputs and, unless predicting, its truth.
struct Case : Shape {
  Case(const ssvm_case& task) : Shape(task.shape), example(*task.example), truth(output_of(task.truth, parts)) {}

  Edge edge(std::size_t e) const {
    return edges != nullptr ? edges[e] : Edge{static_cast<std::uint32_t>(e), static_cast<std::uint32_t>(e + 1)};
  }

  /// Of states, not of items.
  std::size_t mistakes(ConstOutput y) const {
    std::size_t count = 0;
    for (std::size_t part = 0; part < y.size(); ++part) count += y[part] != truth[part] ? 1 : 0;
    return count;
  }

  const Example& example;
  ConstOutput truth;
};

/// φ: an output scores unary(part, state) for each part, plus pair(edge, state, state) for each edge.
struct Potentials : Case {
  Potentials(const ssvm_case& task, const ssvm_potentials& tables) : Case(task), unary(tables.unary), tables_(tables) {}

  Table pairs(std::size_t e) const { return ssvm_table{tables_.pairs + e * tables_.edge_step, tables_.pair_stride}; }
  double& pair(std::size_t e, std::size_t a, std::size_t b) const { return pairs(e)(a, b); }

  double& item(std::size_t k) const { return unary(0, k); }

  /// Of states, not of items.
  double score(ConstOutput y) const {
    double sum = 0;
    for (std::size_t part = 0; part < parts; ++part) sum += unary(part, y[part]);
    for (std::size_t e = 0; e < edge_count; ++e) sum += pair(e, y[edge(e).from], y[edge(e).to]);
    return sum;
  }

  Table unary;

 private:
  ssvm_potentials tables_;
};

/// What a search for the most violated output maximises.
struct Violation : ssvm_violation {
  Violation(const ssvm_violation& violation) : ssvm_violation(violation) {}

  double operator()(double delta, double score) const {
    const double lead = score - truth_score;
    return rescaling == SSVM_MARGIN ? delta + lead : delta * (1 + lead);
  }

  double loss_of(ConstOutput y) const { return loss(host, y.data()); }
};

/// Collects Ψ(x, y).
class Terms {
 public:
  explicit Terms(ssvm_terms& terms) : terms_(terms) {}

  void input(std::size_t row, std::size_t column, double coefficient = 1) { add(SSVM_INPUT, row, column, coefficient); }
  void edge(std::size_t e, std::size_t column, double coefficient = 1) { add(SSVM_EDGE, e, column, coefficient); }
  void constant(std::size_t row, std::size_t column, double coefficient = 1) {
    add(SSVM_CONSTANT, row, column, coefficient);
  }

 private:
  void add(ssvm_block block, std::size_t row, std::size_t column, double coefficient) {
    if (terms_.count < terms_.capacity) {
      terms_.items[terms_.count] = {block, static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column),
                                    coefficient};
    }
    ++terms_.count;
  }

  ssvm_terms& terms_;
};

/// Takes a plugin's own input rows, or the labels that it spells.
class Sink {
 public:
  explicit Sink(const ssvm_sink& sink) : sink_(sink) {}

  void text(const std::string& label) const { sink_.text(sink_.host, label.c_str()); }
  void row(std::span<const std::uint64_t> features, std::span<const double> values) const {
    sink_.row(sink_.host, features.size(), features.data(), values.data());
  }

 private:
  const ssvm_sink& sink_;
};

/// The values of a plugin's declared options.
class Options {
 public:
  explicit Options(const ssvm_settings& settings) : items_(settings.items, settings.count) {}

  std::string_view text(std::string_view name) const { return find(name).text; }
  double number(std::string_view name) const { return find(name).number; }
  /// The text of the file that an SSVM_FILE option names.
  std::string_view content(std::string_view name) const { return find(name).content; }

 private:
  const ssvm_setting& find(std::string_view name) const {
    for (const ssvm_setting& item : items_) {
      if (item.name == name) return item;
    }
    throw std::logic_error("the option '" + std::string(name) + "' is not declared");
  }

  std::span<const ssvm_setting> items_;
};

}  // namespace ssvm
