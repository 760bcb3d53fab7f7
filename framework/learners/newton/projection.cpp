#include "learners/newton/projection.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learners/newton/projection.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ssvm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, panel_width> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
using Lanes = hn::Vec<decltype(tag)>;

/// A smaller d counts as 0, and so does a Jacobian of a smaller trace than the second.
constexpr double least_d = 0.02;
constexpr double least_trace = 1e-10;

HWY_INLINE Lanes all(double value) { return hn::Set(tag, value); }
HWY_INLINE Lanes load(const double* values) { return hn::Load(tag, values); }
HWY_INLINE void store(Lanes values, double* to) { hn::Store(values, tag, to); }
HWY_INLINE double total(Lanes values) { return hn::GetLane(hn::SumOfLanes(tag, values)); }

/// As many groups as a vector has lanes, and the places of their constraints, which are panel_width apart.
struct Groups {
  std::size_t first, begin, end;
};

template <class Visit>
HWY_INLINE void for_each_vector(const Normals& normals, std::size_t first, std::size_t last, const Visit& visit) {
  for (std::size_t panel = first; panel < last; ++panel) {
    for (std::size_t lane = 0; lane < panel_width; lane += lanes)
      visit(Groups{panel * panel_width + lane, normals.starts[panel] + lane, normals.starts[panel + 1]});
  }
}

/// Holds the t of some groups, and finds their level.
class Level {
 public:
  HWY_INLINE Level(bool is_squared, Lanes sigma, double* t)
      : budget_(all(is_squared ? 0 : 1)),
        softness_(is_squared ? all(2) / sigma : all(0)),
        highest_(all(0)),
        t_(t),
        end_(t) {}

  HWY_INLINE Lanes softness() const { return softness_; }
  HWY_INLINE void take(Lanes t) {
    store(t, end_);
    end_ += lanes;
    highest_ = hn::Max(highest_, t);
  }

  /// Michelot's method: take the level of all that are above the last level, until none drops out.
  HWY_INLINE Lanes find() const {
    Lanes level = hn::Max(of(highest_, all(1)), all(0));
    while (end_ > t_ + lanes) {
      Lanes sum = all(0);
      Lanes count = all(0);
      for (const double* t = t_; t < end_; t += lanes) {
        const auto is_above = load(t) > level;
        sum = sum + hn::IfThenElseZero(is_above, load(t));
        count = count + hn::IfThenElseZero(is_above, all(1));
      }
      const Lanes next = of(sum, hn::Max(count, all(1)));
      if (hn::AllFalse(tag, next > level)) break;
      level = hn::Max(level, next);
    }
    return level;
  }

 private:
  HWY_INLINE Lanes of(Lanes sum, Lanes count) const { return (sum - budget_) / (count + softness_); }

  Lanes budget_, softness_, highest_;
  double* t_;
  double* end_;
};

double* room_for_t(const Normals& normals, std::size_t first, std::size_t last) {
  thread_local Vector buffer;
  std::size_t size = 0;
  for (std::size_t panel = first; panel < last; ++panel) size = std::max(size, normals.size_of(panel));
  return room_for(buffer, size * lanes);
}

HWY_INLINE Lanes faded(Lanes d, double memory) {
  const Lanes kept = all(memory) * d;
  return hn::IfThenElseZero(kept > all(least_d), kept);
}

HWY_INLINE void update_jacobians(Projection& self, Groups groups, Lanes level, Lanes softness, double memory) {
  Jacobians& jacobians = self.jacobians;
  Lanes sum = all(0);
  Lanes squares = all(0);
  for (std::size_t j = groups.begin; j < groups.end; j += panel_width) {
    const Lanes d = hn::IfThenElse(load(&self.p[j]) > all(0), all(1), faded(load(&jacobians.d[j]), memory));
    store(d, &jacobians.d[j]);
    sum = sum + d;
    squares = hn::MulAdd(d, d, squares);
  }
  const Lanes room =
      hn::IfThenElse(level > all(0), faded(load(&self.room[groups.first]), self.is_squared ? 0 : memory), all(1));
  const Lanes fullness = all(1) - room;
  const Lanes centring = fullness / hn::Max(hn::MulAdd(sum + softness, fullness, room), all(least_d));
  const auto is_free = sum - centring * squares > all(least_trace);
  const Lanes stiffness = load(&self.sigmas[groups.first]) * load(&self.constraints.costs[groups.first]);
  store(room, &self.room[groups.first]);
  store(centring, &jacobians.centring[groups.first]);
  store(hn::IfThenElseZero(is_free, stiffness), &jacobians.stiffness[groups.first]);
}

GroupSums move_groups(Projection& self, std::size_t first, std::size_t last, double length, double memory,
                      double* margins) {
  const Constraints& constraints = self.constraints;
  double* const t = room_for_t(*constraints.normals, first, last);
  Lanes risks = all(0);
  Lanes gains = risks;
  Lanes complementarities = risks;
  Lanes sizes = risks;
  Lanes norm_bounds = risks;
  Lanes block_norms = risks;
  Lanes masses = risks;
  Lanes squares = risks;
  Lanes movements = risks;
  for_each_vector(*constraints.normals, first, last, [&](Groups groups) HWY_ATTR {
    const Lanes sigma = load(&self.sigmas[groups.first]);
    Level levels(self.is_squared, sigma, t);
    Lanes slack = all(0);
    for (std::size_t j = groups.begin; j < groups.end; j += panel_width) {
      const Lanes u = hn::NegMulAdd(all(length), load(margins + j), load(&self.u[j]));
      store(u, &self.u[j]);
      slack = hn::Max(slack, u);
      levels.take(hn::MulAdd(sigma, u, load(&self.alpha[j])));
    }
    const Lanes level = levels.find();
    Lanes weight = all(0);
    for (std::size_t j = groups.begin, k = 0; j < groups.end; j += panel_width, k += lanes)
      weight = weight + hn::Max(load(t + k) - level, all(0));
    // Rounding must not put Σ p above 1.
    const Lanes share = self.is_squared ? all(1) : all(1) / hn::Max(weight, all(1));
    const Lanes cost = load(&constraints.costs[groups.first]);
    const Lanes yielding = cost / sigma;
    Lanes violation = all(0);
    for (std::size_t j = groups.begin, k = 0; j < groups.end; j += panel_width, k += lanes) {
      const Lanes p = share * hn::Max(load(t + k) - level, all(0));
      const Lanes gain = cost * p * load(&constraints.offsets[j]);
      store(p, &self.p[j]);
      store(cost * p, margins + j);
      gains = gains + gain;
      sizes = sizes + hn::Abs(gain);
      violation = hn::MulAdd(p, load(&self.u[j]), violation);
      masses = masses + cost * p;
      squares = hn::MulAdd(yielding * p, p, squares);
      const Lanes change = p - load(&self.alpha[j]);
      movements = hn::MulAdd(yielding * change, change, movements);
    }
    update_jacobians(self, groups, level, levels.softness(), memory);
    const Lanes risk = self.is_squared ? slack * slack : slack;
    const Lanes conjugate = self.is_squared ? weight * weight * all(0.25) : all(0);
    const Lanes norm_bound = cost * weight * load(&constraints.lengths[groups.first]);
    risks = hn::MulAdd(cost, risk, risks);
    gains = hn::NegMulAdd(cost, conjugate, gains);
    complementarities = hn::MulAdd(cost, risk + conjugate - violation, complementarities);
    norm_bounds = norm_bounds + norm_bound;
    block_norms = hn::MulAdd(norm_bound, norm_bound, block_norms);
  });
  return {total(risks),       total(gains),  total(complementarities), total(sizes),    total(norm_bounds),
          total(block_norms), total(masses), total(squares),           total(movements)};
}

double slope_of_groups(const Projection& self, std::size_t first, std::size_t last, double length,
                       const double* margins) {
  double* const t = room_for_t(*self.constraints.normals, first, last);
  Lanes slopes = all(0);
  for_each_vector(*self.constraints.normals, first, last, [&](Groups groups) HWY_ATTR {
    const Lanes sigma = load(&self.sigmas[groups.first]);
    Level levels(self.is_squared, sigma, t);
    for (std::size_t j = groups.begin; j < groups.end; j += panel_width) {
      const Lanes u = hn::NegMulAdd(all(length), load(margins + j), load(&self.u[j]));
      levels.take(hn::MulAdd(sigma, u, load(&self.alpha[j])));
    }
    const Lanes level = levels.find();
    Lanes fall = all(0);
    for (std::size_t j = groups.begin, k = 0; j < groups.end; j += panel_width, k += lanes)
      fall = hn::MulAdd(hn::Max(load(t + k) - level, all(0)), load(margins + j), fall);
    slopes = hn::NegMulAdd(load(&self.constraints.costs[groups.first]), fall, slopes);
  });
  return total(slopes);
}

void apply_jacobians(const Jacobians& jacobians, const Normals& normals, std::size_t first, std::size_t last,
                     double* margins) {
  const std::size_t start = normals.starts[first];
  for_each_vector(normals, first, last, [&](Groups groups) HWY_ATTR {
    Lanes sum = all(0);
    for (std::size_t j = groups.begin; j < groups.end; j += panel_width)
      sum = hn::MulAdd(load(&jacobians.d[j]), load(margins + (j - start)), sum);
    const Lanes mean = sum * load(&jacobians.centring[groups.first]);
    const Lanes stiffness = load(&jacobians.stiffness[groups.first]);
    for (std::size_t j = groups.begin; j < groups.end; j += panel_width)
      store(stiffness * load(&jacobians.d[j]) * (load(margins + (j - start)) - mean), margins + (j - start));
  });
}

}  // namespace
}  // namespace ssvm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ssvm {

HWY_EXPORT(move_groups);
HWY_EXPORT(slope_of_groups);
HWY_EXPORT(apply_jacobians);

void GroupSums::operator+=(const GroupSums& other) {
  risk += other.risk;
  gain += other.gain;
  complementarity += other.complementarity;
  size_of_gains += other.size_of_gains;
  norm_bound += other.norm_bound;
  block_norms += other.block_norms;
  mass += other.mass;
  squares += other.squares;
  movement += other.movement;
}

GroupSums Projection::move(std::size_t first, std::size_t last, double length, double memory, double* margins) {
  return HWY_DYNAMIC_DISPATCH(move_groups)(*this, first, last, length, memory, margins);
}

double Projection::slope(std::size_t first, std::size_t last, double length, const double* margins) const {
  return HWY_DYNAMIC_DISPATCH(slope_of_groups)(*this, first, last, length, margins);
}

void apply(const Jacobians& jacobians, const Normals& normals, std::size_t first, std::size_t last, double* margins) {
  HWY_DYNAMIC_DISPATCH(apply_jacobians)(jacobians, normals, first, last, margins);
}

}  // namespace ssvm
#endif
