#pragma once

#include "host/output_kind.hpp"

namespace ssvm {

/// Outputs that are sets of items, such as spans, links or constituents.
class ItemOutputs final : public OutputKind {
 public:
  bool has_items() const override { return true; }
  const char* noun() const override { return "item"; }
  std::int32_t blank() const override { return SSVM_NO_ITEM; }
  ConstOutput elements(ConstOutput y) const override { return output_of(y.data(), y.size()); }
  bool normalize(Output y) const override;
  Restriction restriction(std::size_t /*place*/, std::int32_t element, bool required) const override {
    return {Restriction::any_part, element, required};
  }
  Restriction telling_apart(ConstOutput left, ConstOutput right, ConstOutput truth) const override;

  bool is_factor_graph() const override { return false; }
  std::size_t unary_rows(const Shape& /*shape*/) const override { return 1; }
  bool scores_are_potentials(const Layout& layout, const Case& task) const override;
  ssvm_potentials potentials(const Instance& features, const ssvm_query& query,
                             PotentialBuffers& buffers) const override;
  double largest_beside_unary(const Layout& layout, const ssvm_query& query) const override;

  unsigned loss_forms() const override { return SSVM_PER_ITEM | SSVM_BY_COUNTS | SSVM_ANY_LOSS; }
  std::size_t mistakes(const ssvm_case& task, ConstOutput y) const override;
  double loss(const Instance& loss, const ssvm_case& task, ConstOutput y) const override;
  ssvm_table loss_table(const Instance& loss, const ssvm_case& task, unsigned form, Vector& buffer) const override;
  double look_up_loss(const ssvm_case& task, unsigned form, const Table& table, ConstOutput y) const override;
};

/// How a set of items differs from the truth.
struct Counts {
  auto operator<=>(const Counts&) const = default;

  std::size_t extra = 0, missed = 0;
};

Counts count_errors(const Case& task, ConstOutput y);
double loss_by_counts(const Instance& loss, std::size_t true_items, Counts counts);

}  // namespace ssvm
