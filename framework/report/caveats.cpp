#include "report/caveats.hpp"

#include <algorithm>

#include "learners/options.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// Of the SVMs that the row shows. It is infinite if one has no proof.
double widest_gap(const Study::Row& row) {
  double widest = 0;
  for (const auto& entry : row.best) {
    for (const TrialRecord* run : entry.second->runs) {
      if (run->summary.status == status::fitted) continue;
      widest = std::max(widest, std::isnan(run->summary.gap()) ? HUGE_VAL : run->summary.gap());
    }
  }
  return widest;
}

bool is_at_edge(const Study::Row& row) {
  return std::ranges::any_of(row.best,
                             [&](const auto& entry) { return !row.contest->keys_at_edge(*entry.second).empty(); });
}

bool compares_one_problem(const Study::Row& row) {
  return std::ranges::any_of(row.best, [&](const auto& entry) {
    const auto& [kernel, rescaling] = entry.first;
    const auto margin = row.best.find({kernel, "margin"});
    return rescaling == "slack" && margin != row.best.end() && are_one_problem(*margin->second, *entry.second);
  });
}

}  // namespace

std::vector<std::string> caveats_of(const std::vector<Study::Row>& rows) {
  const double tolerance = LearnerOptions().tolerance;
  std::vector<std::string> loose;
  std::vector<std::string> at_edge;
  std::vector<std::string> one_problem;
  for (const Study::Row& row : rows) {
    if (const double gap = widest_gap(row); gap > tolerance)
      loose.push_back(std::isinf(gap) ? row.name + " (none is proven)" : fmt::format("{} ({:.2g})", row.name, gap));
    if (is_at_edge(row)) at_edge.push_back(row.name);
    if (compares_one_problem(row)) one_problem.push_back(row.name);
  }

  std::vector<std::string> caveats;
  if (std::ranges::any_of(rows, [](const Study::Row& row) { return reported_split(*row.contest) != "test"; }))
    caveats.emplace_back("Figures that are not of a test set are optimistic: the same examples chose the trials.");
  if (!loose.empty()) caveats.push_back(fmt::format("The proven gap is above {} in {}.", tolerance, join(loose)));
  if (!at_edge.empty())
    caveats.push_back(fmt::format("A best setting is at the edge of its grid in {}.", join(at_edge)));
  if (!one_problem.empty())
    caveats.push_back(
        fmt::format("The loss is only ever 0 or 1 in {}, so the rescalings are one problem.", join(one_problem)));
  return caveats;
}

}  // namespace ssvm
