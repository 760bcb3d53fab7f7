#pragma once

#include <algorithm>

#include "scoring/vector.hpp"

namespace ssvm {

class Instance;

/// An output, with a number for each of its parts. A set of items is filled up with SSVM_NO_ITEM.
using States = std::vector<std::int32_t>;

/// Requires or forbids a state at one part, or an item.
struct Restriction {
  /// In place of a part: the state is an item.
  static constexpr std::size_t any_part = SIZE_MAX;

  bool is_met_by(ConstOutput y) const {
    return (part == any_part ? std::ranges::find(y, state) != y.end() : y[part] == state) == required;
  }

  std::size_t part;
  std::int32_t state;
  bool required;  // or else forbidden
};

/// Room for the potentials of one example, where they are not the score tables themselves.
struct PotentialBuffers {
  Vector unary, pairs;
};

/// What an output is made of: a state for each part, or a set of items. Its elements are those states or items. The
/// rest of the host treats the two kinds alike, through this interface.
class OutputKind {
 public:
  virtual ~OutputKind() = default;

  virtual bool has_items() const = 0;
  /// "state" or "item".
  virtual const char* noun() const = 0;
  /// What an output is filled with before a plugin writes it.
  virtual std::int32_t blank() const = 0;
  virtual ConstOutput elements(ConstOutput y) const = 0;
  /// Puts an output in the one form in which it is passed on. Returns false if it has an item twice.
  virtual bool normalize(Output y) const = 0;
  /// Requires or forbids the element that an output has at this place.
  virtual Restriction restriction(std::size_t place, std::int32_t element, bool required) const = 0;
  /// A requirement that only one of two different outputs meets. An element of the truth is preferred, since requiring
  /// it settles that part of the loss.
  virtual Restriction telling_apart(ConstOutput left, ConstOutput right, ConstOutput truth) const = 0;

  /// Whether an output's score is the sum of the unary and pair potentials of its states.
  virtual bool is_factor_graph() const = 0;
  /// The height of the table of unary potentials.
  virtual std::size_t unary_rows(const Shape& shape) const = 0;
  /// Whether the score tables can serve as the potentials of this example.
  virtual bool scores_are_potentials(const Layout& layout, const Case& task) const = 0;
  /// For the query's example and scores.
  virtual ssvm_potentials potentials(const Instance& features, const ssvm_query& query,
                                     PotentialBuffers& buffers) const = 0;
  /// The largest absolute value among the finite numbers, other than unary potentials, that a score is summed from.
  virtual double largest_beside_unary(const Layout& layout, const ssvm_query& query) const = 0;

  /// The forms of a loss that apply to this kind, such as SSVM_PER_PART.
  virtual unsigned loss_forms() const = 0;
  /// The number of wrong parts, or of extra and missed items.
  virtual std::size_t mistakes(const ssvm_case& task, ConstOutput y) const = 0;
  virtual double loss(const Instance& loss, const ssvm_case& task, ConstOutput y) const = 0;
  /// The loss in one of those forms, other than SSVM_ANY_LOSS, as a table in `buffer`.
  virtual ssvm_table loss_table(const Instance& loss, const ssvm_case& task, unsigned form, Vector& buffer) const = 0;
  /// The loss of y, as such a table gives it.
  virtual double look_up_loss(const ssvm_case& task, unsigned form, const Table& table, ConstOutput y) const = 0;
};

/// The kind that a features plugin declares.
const OutputKind& output_kind(const Layout& layout);

/// Returns a loss plugin's value, or blames the plugin if that is no loss.
double checked_loss(const Instance& loss, double value);

/// What the plugin's own `value` says, whichever form the host would ask.
double loss_by_value(const Instance& loss, const ssvm_case& task, ConstOutput y);

/// Blames a features plugin for a coefficient that is NaN or infinite.
void require_finite_term(const Instance& features, const ssvm_term& term);

}  // namespace ssvm
