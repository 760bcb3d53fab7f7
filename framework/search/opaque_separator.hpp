#pragma once

#include "host/opaque_structure.hpp"
#include "search/separator.hpp"

namespace ssvm {

/// The constraints of a structure that does its own searches.
class OpaqueSeparator final : public Separator {
 public:
  explicit OpaqueSeparator(const Problem& problem) : problem_(problem), structure_(*problem.features.plugin().opaque) {}

  void load(std::size_t example, const ssvm_scores& scores) override;
  Separation most_violated(Violator incumbent, double leeway, double score_error) override;
  void constraint(const Separation& found, Constraint& result) override;
  bool find_mistake(Constraint& result) override;
  std::span<const ssvm_term> true_terms() override;
  std::uint64_t oracle_calls() const override { return calls_; }

 private:
  void search(OpaqueStructure::Goal goal);
  void write(double factor, Constraint& result);
  [[noreturn]] void fail_here(const PluginError& error) const;

  const Problem& problem_;
  const OpaqueStructure& structure_;
  std::size_t example_ = 0;
  ssvm_scores scores_{};
  OpaqueStructure::Answer found_;
  std::vector<ssvm_term> true_terms_;
  TermDifference difference_;
  std::uint64_t calls_ = 0;
};

}  // namespace ssvm
