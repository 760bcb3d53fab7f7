// Groups of constraints ξᵢ ≥ bⱼ − w·aⱼ on a linear model. A group shares a slack ξᵢ ≥ 0, which costs Cᵢ ξᵢ or Cᵢ ξᵢ².
//
// Eight groups make a panel, so that vector code serves one in each lane. An array with a number for each constraint
// holds the first constraints of a panel's groups, then their second ones, and so on. Smaller groups are filled up with
// constraints whose a and b are 0.
#pragma once

#include <memory>

#include "data/dataset.hpp"
#include "learners/newton/block_hessian.hpp"
#include "scoring/panels.hpp"

namespace ssvm {

/// The normals a. All the functions may run on several threads.
class Normals {
 public:
  virtual ~Normals() = default;

  std::size_t panels() const { return starts.size() - 1; }
  /// Of each of the panel's groups.
  std::size_t size_of(std::size_t panel) const { return (starts[panel + 1] - starts[panel]) / panel_width; }
  std::size_t place(std::size_t group, std::size_t member) const {
    return starts[group / panel_width] + member * panel_width + group % panel_width;
  }
  void add_panel(std::size_t size) { starts.push_back(starts.back() + size * panel_width); }

  // These work on the panels [first, last), and their arrays start at the first of those.

  /// Writes each w·a.
  virtual void multiply(const Vector& w, std::size_t first, std::size_t last, double* margins) const = 0;
  /// v += Σ factor · a.
  virtual void add(std::size_t first, std::size_t last, const double* factors, Vector& v) const = 0;

  /// Adds weight · (Σ d aaᵀ − centring · Σ d a Σ d aᵀ) for one group, whose factors d are panel_width apart.
  virtual void add_curvature(std::size_t group, const double* d, double weight, double centring,
                             BlockHessian::Sums& sums) const = 0;
  /// Those of some groups alone. It may borrow from these.
  virtual std::unique_ptr<Normals> only(const Subset& groups) const = 0;

  Starts starts{0};  // of the panels, in the arrays
};

struct Constraints {
  /// Writes each w·a, on all cores.
  void multiply(const Vector& w, Vector& margins) const;

  /// Σ C · slack, or its square.
  double risk_at(const Vector& w, bool is_squared) const;

  const Normals* normals = nullptr;
  Vector offsets;  // b
  Vector costs;    // C, by group; 0 for those that fill up the last panel
  Vector lengths;  // by group: at least each ‖a‖
  std::vector<WeightTable> tables;
  Vector penalties;          // the regulariser is ½ Σ λ w², where λ is 0 for a free intercept
  Vector thresholds, zeros;  // it may also have Σ t |w − zero|
  double work_of_panel = 0;  // in multiplications
};

}  // namespace ssvm
