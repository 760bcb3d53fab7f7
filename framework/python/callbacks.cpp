// Python functions as the oracle or the loss of a structure. They get copies, which they may keep or change.
#include <fmt/ranges.h>

#include "python/plugins.hpp"
#include "support/error.hpp"

namespace ssvm::python {
namespace {

int open_callee(const ssvm_settings* settings, const ssvm_fitted* /*fitted*/, void** self, ssvm_error* /*error*/) {
  *self = settings->user;
  return 0;
}

void close_callee(void* /*self*/) {}

struct OracleCallee {
  static int allows(const void* self, const ssvm_query* query, const std::int32_t* y, int* allowed, ssvm_error* error) {
    const auto& callee = *static_cast<const OracleCallee*>(self);
    return callee.plugins.enter(error, [&] {
      *allowed = py::bool_(callee.function.attr("allows")(array_of(ConstOutput(y, query->task.shape.parts)))) ? 1 : 0;
    });
  }

  static int argmax(const void* self, const ssvm_query* query, std::int32_t* y, double* /*bound*/, ssvm_error* error) {
    const auto& callee = *static_cast<const OracleCallee*>(self);
    return callee.plugins.enter(
        error, [&] { write_states(callee.call(callee.function, *query), {y, query->task.shape.parts}); });
  }

  static int marginals(const void* self, const ssvm_query* query, const ssvm_potentials* tables, double* log_partition,
                       ssvm_error* error) {
    const auto& callee = *static_cast<const OracleCallee*>(self);
    return callee.plugins.enter(error, [&] {
      const py::object result = callee.call(callee.function.attr("marginals"), *query);
      if (!py::isinstance<py::tuple>(result) || py::len(result) != 3)
        fail("marginals must return log Z and the marginals of unary and of pairs");
      const py::tuple parts = result;
      *log_partition = py::float_(parts[0]);
      write_marginals(parts[1], parts[2], {query->task, *tables}, tables->edge_step == 0);
    });
  }

  py::object call(const py::object& method, const ssvm_query& query) const {
    const Potentials phi(query.task, query.potentials);
    const Array<double> unary = array_of(phi.unary.data, phi.parts, phi.states, phi.unary.stride);
    if (arity == 1) return method(unary);
    if (arity == 2) return method(unary, pairs_of(query));
    Array<std::int64_t> edges = new_array<std::int64_t>({phi.edge_count, 2});
    for (std::size_t e = 0; e < phi.edge_count; ++e) {
      edges.mutable_at(e, 0) = phi.edge(e).from;
      edges.mutable_at(e, 1) = phi.edge(e).to;
    }
    return method(unary, pairs_of(query), edges);
  }

  /// One table if all edges share it, or else one for each.
  static Array<double> pairs_of(const ssvm_query& query) {
    const Potentials phi(query.task, query.potentials);
    const ssvm_potentials& tables = query.potentials;
    if (tables.edge_step == 0 && tables.pairs != nullptr)
      return array_of(tables.pairs, phi.states, phi.states, tables.pair_stride);
    Array<double> pairs = new_array<double>({phi.edge_count, phi.states, phi.states});
    for (std::size_t e = 0; e < phi.edge_count; ++e) {
      for (std::size_t a = 0; a < phi.states; ++a)
        std::copy_n(phi.pairs(e).row(a), phi.states, pairs.mutable_data(e, a));
    }
    return pairs;
  }

  /// The host's tables of marginals have no padding. `pairs` may be None where there are no edges.
  static void write_marginals(const py::object& unary, const py::object& pairs, const Potentials& p, bool is_shared) {
    const auto write = [](const char* name, const Array<double>& given, std::size_t count, double* to) {
      if (static_cast<std::size_t>(given.size()) != count)
        fail("marginals returned {} numbers for {}, which has {}", given.size(), name, count);
      std::copy_n(given.data(), count, to);
    };
    write("unary", unary, p.parts * p.states, p.unary.data);
    if (p.edge_count > 0) write("pairs", pairs, (is_shared ? 1 : p.edge_count) * p.states * p.states, p.pairs(0).data);
  }

  static void write_states(const py::object& result, Output y) {
    const py::array array = py::array::ensure(result);
    if (!array || std::string_view("iub").find(array.dtype().kind()) == std::string_view::npos)
      fail("it must return whole numbers, not {:.60}", std::string(py::repr(result)));
    if (static_cast<std::size_t>(array.size()) != y.size())
      fail("it returned {} states, and the example has {} positions", array.size(), y.size());
    const Array<std::int64_t> states(array);
    std::ranges::transform(span_of(states), y.begin(),
                           [](std::int64_t state) { return std::clamp<std::int64_t>(state, -1, INT32_MAX); });
  }

  Plugins& plugins;
  py::object function;
  std::size_t arity;
  ssvm_oracle table = {};
};

struct ItemOracleCallee {
  static int argmax(const void* self, const ssvm_query* query, std::int32_t* y, double* /*bound*/, ssvm_error* error) {
    const auto& callee = *static_cast<const ItemOracleCallee*>(self);
    const Potentials phi(query->task, query->potentials);
    return callee.plugins.enter(error, [&] { write_items(callee.call(*query), phi, {y, phi.parts}); });
  }

  static int allows(const void* self, const ssvm_query* query, const std::int32_t* y, int* allowed, ssvm_error* error) {
    const auto& callee = *static_cast<const ItemOracleCallee*>(self);
    const ConstOutput items = output_of(y, query->task.shape.parts);
    return callee.plugins.enter(error, [&] {
      const py::object answer =
          callee.is_allowed(callee.plugins.object_of(*query), std::vector(items.begin(), items.end()));
      *allowed = py::bool_(answer) ? 1 : 0;
    });
  }

  py::object call(const ssvm_query& query) const {
    const Array<double> scores = array_of(std::span(query.potentials.unary.data, query.task.shape.states));
    if (arity < 3) return function(plugins.object_of(query), scores);
    const ssvm_table& weights = query.scores.block[SSVM_CONSTANT];
    const ssvm_block_layout& size = query.layout->constant;
    return function(plugins.object_of(query), scores,
                    array_of(weights.data, size.columns > 0 ? size.rows : 0, size.columns, weights.stride));
  }

  static void write_items(const py::object& result, const Potentials& phi, Output y) {
    ItemList list(y);
    if (result.is_none()) return list.give_up();
    const py::array array = py::array::ensure(py::isinstance<py::anyset>(result) ? py::list(result) : result);
    const bool are_whole = array && (array.size() == 0 || array.dtype().kind() == 'i' || array.dtype().kind() == 'u');
    if (!are_whole || array.ndim() != 1)
      fail("it must return a list of item numbers, or None, and not {:.60}", std::string(py::repr(result)));
    const Array<std::int64_t> items(array);
    std::vector<bool> is_taken(phi.states);
    for (const std::int64_t item : span_of(items)) {
      if (item < 0 || std::cmp_greater_equal(item, phi.states))
        fail("it returned the item {}, and there are {}, from 0", item, phi.states);
      if (phi.item(item) == forbidden) fail("it returned the item {}, whose score is -inf, which is forbidden", item);
      if (is_taken[item]) fail("it returned the item {} twice", item);
      is_taken[item] = true;
      list.add(item);
    }
  }

  Plugins& plugins;
  py::object function, is_allowed;
  std::size_t arity;
  ssvm_oracle table = {};
};

struct LossCallee {
  Plugins& plugins;
  py::object function, labels_of;
  ssvm_loss table = {};
};

class OpenLoss {
 public:
  static int open(const ssvm_settings* settings, const ssvm_fitted* fitted, void** self, ssvm_error* error) {
    const auto& callee = *static_cast<const LossCallee*>(settings->user);
    const std::vector<std::string> texts(fitted->labels, fitted->labels + fitted->label_count);
    return callee.plugins.enter(error, [&] { *self = new OpenLoss(callee, callee.labels_of(texts)); });
  }

  static void close(void* self) {
    const py::gil_scoped_acquire lock;
    delete static_cast<OpenLoss*>(self);
  }

  static int value(const void* self, const ssvm_case* task, const std::int32_t* y, double* loss, ssvm_error* error) {
    const auto& own = *static_cast<const OpenLoss*>(self);
    return own.callee_.plugins.enter(error, [&] {
      const py::object result = own.callee_.function(own.shown(*task, task->truth), own.shown(*task, y));
      if (!py::hasattr(result, "__float__")) fail("it must return a number, not {:.60}", std::string(py::repr(result)));
      *loss = py::float_(result);
    });
  }

  static int per_part(const void* self, const ssvm_case* task, ssvm_table costs, ssvm_error* error) {
    return static_cast<const OpenLoss*>(self)->fill("per_part", *task, task->shape.parts, task->shape.states, costs,
                                                    error);
  }

  static int by_mistakes(const void* self, const ssvm_case* task, double* losses, ssvm_error* error) {
    return static_cast<const OpenLoss*>(self)->fill("by_mistakes", *task, 1, task->shape.parts + 1, {losses, 0}, error);
  }

 private:
  OpenLoss(const LossCallee& callee, const py::object& labels)
      : callee_(callee), labels_(labels[py::int_(0)]), is_single_(labels[py::int_(1)].cast<bool>()) {}

  /// The user's labels where states stand for those, or else the states or items.
  py::object shown(const ssvm_case& task, const std::int32_t* y) const {
    const ConstOutput states = output_of(y, task.shape.parts);
    if (task.shape.parts != task.example->lines || task.shape.states != labels_.size()) return array_of(states);
    py::list labels;
    for (std::size_t line = 0; line < states.size(); ++line) {
      if (states[line] == SSVM_UNSEEN) {
        labels.append(
            callee_.labels_of(std::vector<std::string>{task.example->labels[line]})[py::int_(0)][py::int_(0)]);
      } else {
        labels.append(labels_[states[line]]);
      }
    }
    return is_single_ ? py::object(labels[0]) : labels;
  }

  int fill(const char* method, const ssvm_case& task, std::size_t rows, std::size_t columns, ssvm_table table,
           ssvm_error* error) const {
    return callee_.plugins.enter(error, [&] {
      const Array<double> values(callee_.function.attr(method)(shown(task, task.truth)));
      const bool fits = static_cast<std::size_t>(values.size()) == rows * columns && values.ndim() > 0 &&
                        static_cast<std::size_t>(values.shape(values.ndim() - 1)) == columns;
      if (!fits)
        fail("{} returned the shape ({}), not ({}, {})", method,
             fmt::join(std::span(values.shape(), values.ndim()), ", "), rows, columns);
      for (std::size_t r = 0; r < rows; ++r) std::copy_n(values.data() + r * columns, columns, Table(table).row(r));
    });
  }

  const LossCallee& callee_;
  py::list labels_;
  bool is_single_;
};

}  // namespace

void add_oracle(Plugins& plugins, py::object argmax, std::size_t arity, bool is_exact) {
  const auto callee = std::make_shared<OracleCallee>(OracleCallee{plugins, std::move(argmax), arity});
  callee->table = {.size = sizeof(ssvm_oracle),
                   .guarantee = is_exact ? SSVM_EXACT : SSVM_APPROXIMATE,
                   .open = open_callee,
                   .close = close_callee,
                   .argmax = OracleCallee::argmax,
                   .user = callee.get(),
                   .allows = py::hasattr(callee->function, "allows") ? OracleCallee::allows : nullptr,
                   .marginals = py::hasattr(callee->function, "marginals") ? OracleCallee::marginals : nullptr};
  plugins.add(callee, {.name = python_plugin, .oracle = &callee->table});
}

void add_item_oracle(Plugins& plugins, py::object argmax, py::object allows, std::size_t arity, bool is_exact) {
  const auto callee =
      std::make_shared<ItemOracleCallee>(ItemOracleCallee{plugins, std::move(argmax), std::move(allows), arity});
  callee->table = {.size = sizeof(ssvm_oracle),
                   .guarantee = is_exact ? SSVM_EXACT : SSVM_APPROXIMATE,
                   .open = open_callee,
                   .close = close_callee,
                   .argmax = ItemOracleCallee::argmax,
                   .user = callee.get(),
                   .allows = callee->is_allowed.is_none() ? nullptr : ItemOracleCallee::allows,
                   .needs_whole_examples = 1};
  plugins.add(callee, {.name = python_plugin, .structures = "items", .oracle = &callee->table});
}

void add_loss(Plugins& plugins, py::object loss, py::object labels_of) {
  const auto callee = std::make_shared<LossCallee>(LossCallee{plugins, std::move(loss), std::move(labels_of)});
  callee->table = {.size = sizeof(ssvm_loss),
                   .open = OpenLoss::open,
                   .close = OpenLoss::close,
                   .value = OpenLoss::value,
                   .per_part = py::hasattr(callee->function, "per_part") ? OpenLoss::per_part : nullptr,
                   .by_mistakes = py::hasattr(callee->function, "by_mistakes") ? OpenLoss::by_mistakes : nullptr,
                   .user = callee.get()};
  plugins.add(callee, {.name = python_plugin, .loss = &callee->table});
}

}  // namespace ssvm::python
