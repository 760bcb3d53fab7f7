#include "learners/newton/handover.hpp"

#include "learners/newton/written.hpp"

namespace ssvm {
namespace {

constexpr double most_hessian_entries = 1 << 26;
/// A factorisation makes so many multiplications in the time that sparse code makes one.
constexpr double speed_of_factorising = 3;
constexpr double share_to_spend = 0.25;
/// Passes slow down, and so take about this many times as long as their present rate promises.
constexpr double slowing = 2;

}  // namespace

double work_of_factorising(std::span<const WeightTable> tables) {
  double entries = 0;
  double work = 0;
  for (const WeightTable& table : tables) {
    const auto rows = static_cast<double>(table.rows);
    const double own_entries = static_cast<double>(table.columns) * rows * rows;
    entries += own_entries;
    work += own_entries * (1 + rows / (6 * speed_of_factorising));
  }
  return entries <= most_hessian_entries ? work : HUGE_VAL;
}

double work_of_step(std::span<const WeightTable> parts, double constraints, double entries) {
  constexpr double most_entries = 1 << 26;
  constexpr double products_of_conjugate_gradients = 20;
  const std::vector<WeightTable> tables = WrittenConstraints::tables_for(parts);
  const auto size = static_cast<double>(tables.back().offset + tables.back().size());
  entries = std::min(entries, size);
  if (constraints * entries > most_entries) return HUGE_VAL;
  double of_curvature = size;
  for (const WeightTable& table : tables) {
    const auto rows = static_cast<double>(table.rows);
    const auto columns = static_cast<double>(table.columns);
    const double touched = std::clamp(entries / rows, std::sqrt(columns), columns);
    of_curvature += touched * GramSum::work(std::min(rows, entries), rows);
  }
  const bool is_one_block = tables.size() == 1 && tables.front().columns == 1;
  const double products = is_one_block ? 2 : products_of_conjugate_gradients;
  return constraints * (of_curvature / 2 + products * entries) + work_of_factorising(tables);
}

bool is_newton_due(const Referee& referee, double work_of_pass, double work_of_newton) {
  return referee.passes() * work_of_pass > share_to_spend * work_of_newton &&
         slowing * referee.passes_to_come() * work_of_pass > work_of_newton;
}

}  // namespace ssvm
