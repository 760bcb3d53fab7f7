#pragma once

#include "host/output_kind.hpp"

namespace ssvm {

/// Outputs that take one state for each part: classes, tags, heads, or the bits of a label set.
class StateOutputs : public OutputKind {
 public:
  explicit StateOutputs(bool is_factor_graph) : is_factor_graph_(is_factor_graph) {}

  bool has_items() const override { return false; }
  const char* noun() const override { return "state"; }
  std::int32_t blank() const override { return 0; }
  ConstOutput elements(ConstOutput y) const override { return y; }
  bool normalize(Output /*y*/) const override { return true; }
  Restriction restriction(std::size_t place, std::int32_t element, bool required) const override {
    return {place, element, required};
  }
  Restriction telling_apart(ConstOutput left, ConstOutput right, ConstOutput truth) const override;

  bool is_factor_graph() const override { return is_factor_graph_; }
  std::size_t unary_rows(const Shape& shape) const override { return shape.parts; }
  bool scores_are_potentials(const Layout& layout, const Case& task) const override;
  ssvm_potentials potentials(const Instance& features, const ssvm_query& query,
                             PotentialBuffers& buffers) const override;
  double largest_beside_unary(const Layout& layout, const ssvm_query& query) const override;

  unsigned loss_forms() const override { return SSVM_PER_PART | SSVM_BY_MISTAKES | SSVM_BY_CONFUSION | SSVM_ANY_LOSS; }
  std::size_t mistakes(const ssvm_case& task, ConstOutput y) const override;
  double loss(const Instance& loss, const ssvm_case& task, ConstOutput y) const override;
  ssvm_table loss_table(const Instance& loss, const ssvm_case& task, unsigned form, Vector& buffer) const override;
  double look_up_loss(const ssvm_case& task, unsigned form, const Table& table, ConstOutput y) const override;

 private:
  bool is_factor_graph_;
};

}  // namespace ssvm
