// Turns plain C++ classes into plugins; docs/plugins.md lists the members that each kind may have.
//
//     struct MyOracle {
//       static constexpr ssvm::About about{.name = "mine", .help = "...", .structures = "chain"};
//       void argmax(const ssvm::Potentials& phi, ssvm::Output y) const { ... }
//     };
//     SSVM_EXPORT(ssvm::oracle<MyOracle>())
//
// Member functions run on several threads at once, and report errors by throwing.
#pragma once

#include <ssvm/abi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ssvm/labels.hpp>
#include <ssvm/pairwise.hpp>
#include <ssvm/rows.hpp>
#include <ssvm/views.hpp>
#include <type_traits>
#include <vector>

namespace ssvm {

struct About {
  const char* name = nullptr;
  const char* help = "";
  const char* version = "1";
  std::span<const Option> options = {};
  /// Losses and oracles: the structures that it fits, separated by spaces. Null fits all.
  const char* structures = nullptr;

  // Features.
  const char* usual_loss = "hamming";
  bool single_lines = false;
  /// The kinds of data, such as SSVM_SEQUENCES, for which `auto` should choose it.
  unsigned suits = 0;

  // Losses.
  bool is_signed = false;

  // Oracles.
  ssvm_guarantee guarantee = SSVM_EXACT;
  unsigned margin_forms = 0;
  unsigned slack_forms = 0;
  const char* only_loss = nullptr;

  /// Losses: "option=value", the default that it gives to an option of the features.
  const char* implies = nullptr;
  /// Features: the label ? is unknown, and no label of its own.
  bool unknown_labels = false;

  // Kernels.
  ssvm_tile_start start = SSVM_FROM_ROWS;
  /// To be positive semi-definite. Otherwise the host tests that on the training rows.
  bool is_proven = false;
  bool needs_nonnegative = false;
  /// A value costs no more than a pass over two rows in vector code.
  bool is_cheap = false;
};

/// What a features plugin learns from the training examples.
struct Fitted {
  Labels labels;
  std::string state = {};
};

/// A plugin's constructor may take this.
struct Setup : Fitted {
  Options options;
};

/// The labels on the examples' lines, sorted.
inline Labels labels_of(std::span<const Example> examples, bool skips_unknown = false) {
  Labels labels;
  for (const Example& example : examples) {
    for (const std::string_view label : std::span(example.labels, example.lines)) {
      if (!label.empty() && !(skips_unknown && label == unknown_label)) labels.add(label);
    }
  }
  if (labels.size() == 0) throw std::runtime_error("no label is known");
  if (labels.size() < 2) throw std::runtime_error("there is only one class, and training needs two or more");
  return labels.sorted();
}

namespace detail {

// No exception may cross the C boundary.
template <class Body>
int guarded(ssvm_error* error, const Body& body) noexcept {
  const auto fail = [&](const char* message, std::size_t line) {
    std::snprintf(error->message, sizeof error->message, "%s", message);
    error->line = line;
    return 1;
  };
  try {
    body();
    return 0;
  } catch (const BadLine& bad) {
    return fail(bad.what(), bad.line);
  } catch (const std::exception& exception) {
    return fail(exception.what(), 0);
  } catch (...) {
    return fail("it threw something that is not a std::exception", 0);
  }
}

template <class T>
struct Instance {
  Instance(const ssvm_settings& settings, const ssvm_fitted& fitted)
      : labels(Labels::of_distinct(std::span(fitted.labels, fitted.label_count))),
        plugin(make({{labels, fitted.state}, Options(settings)})) {}

  static T make(const Setup& setup) {
    if constexpr (std::is_constructible_v<T, const Setup&>) {
      return T(setup);
    } else {
      return T();
    }
  }

  static int open(const ssvm_settings* settings, const ssvm_fitted* fitted, void** self, ssvm_error* error) {
    return guarded(error, [&] { *self = new Instance(*settings, *fitted); });
  }
  static void close(void* self) { delete static_cast<Instance*>(self); }
  static const Instance& at(const void* self) { return *static_cast<const Instance*>(self); }

  Labels labels;
  T plugin;
};

template <class T>
const T& plugin(const void* self) {
  return Instance<T>::at(self).plugin;
}

/// Calls a member that fills an output, which it may take as states or as a list of items.
template <class Fill>
decltype(auto) fill(const Fill& call, Output y) {
  if constexpr (std::is_invocable_v<Fill, Output&>) {
    return call(y);
  } else {
    ItemList items(y);
    return call(items);
  }
}

template <class T>
int fit(const ssvm_settings* settings, const Example* first, std::size_t count, const ssvm_sink* sink,
        ssvm_error* error) {
  return guarded(error, [&] {
    Fitted fitted;
    if constexpr (requires { &T::fit; }) {
      fitted = T::fit(Options(*settings), std::span(first, count));
    } else {
      fitted.labels = labels_of({first, count}, T::about.unknown_labels);
    }
    std::vector<const char*> names;
    for (const std::string& name : fitted.labels.names()) names.push_back(name.c_str());
    const ssvm_fitted result{names.size(), names.data(), fitted.state.c_str()};
    sink->fitted(sink->host, &result);
  });
}

template <class T>
int truth(const void* self, const ssvm_case* task, std::int32_t* y, ssvm_error* error) {
  return guarded(error, [&] {
    if constexpr (requires { &T::truth; }) {
      const Case known(*task);
      fill([&](auto& output) -> decltype(plugin<T>(self).truth(
                                 known, output)) { return plugin<T>(self).truth(known, output); },
           {y, known.parts});
    } else {
      if (task->shape.parts != task->example->lines) throw std::logic_error("parts are not lines: define truth()");
      for (std::size_t line = 0; line < task->example->lines; ++line) {
        const std::string_view label = task->example->labels[line];
        if (label.empty()) throw BadLine(line, "the line has no label");
        const Labels& labels = Instance<T>::at(self).labels;
        y[line] = T::about.unknown_labels ? labels.find_if_known(label) : labels.find(label);
      }
    }
  });
}

template <class T>
ssvm_features required_features() {
  ssvm_features table{};
  table.size = sizeof table;
  table.usual_loss = T::about.usual_loss;
  table.single_lines = T::about.single_lines;
  table.suits = T::about.suits;
  table.fit = fit<T>;
  table.open = [](auto settings, auto fitted, void** self, Layout* layout, auto error) {
    return guarded(error, [&] {
      auto* const instance = new Instance<T>(*settings, *fitted);
      *self = instance;
      *layout = instance->plugin.layout();
    });
  };
  table.close = Instance<T>::close;
  table.shape = [](auto self, auto example, Shape* shape, auto error) {
    return guarded(error, [&] { *shape = plugin<T>(self).shape(*example); });
  };
  table.truth = truth<T>;
  table.terms = [](auto self, auto task, auto y, auto terms, auto error) {
    return guarded(error, [&] { plugin<T>(self).terms(Case(*task), output_of(y, task->shape.parts), Terms(*terms)); });
  };
  return table;
}

template <class T>
ssvm_features features_table() {
  ssvm_features table = required_features<T>();
  if constexpr (requires { &T::potentials; }) {
    table.potentials = [](auto self, auto task, auto theta, auto phi, auto error) {
      return guarded(error, [&] { plugin<T>(self).potentials(Scores(*theta), Potentials(*task, *phi)); });
    };
  }
  if constexpr (requires { &T::rows; }) {
    table.rows = [](auto self, auto example, auto sink, auto error) {
      return guarded(error, [&] { plugin<T>(self).rows(*example, Sink(*sink)); });
    };
  }
  if constexpr (requires { &T::spell; }) {
    table.spell = [](auto self, auto task, auto y, auto sink, auto error) {
      return guarded(error, [&] { plugin<T>(self).spell(Case(*task), output_of(y, task->shape.parts), Sink(*sink)); });
    };
  }
  if constexpr (requires { &T::allows; }) {
    table.allows = [](auto self, auto task, auto y, int* allowed, auto error) {
      return guarded(error, [&] { *allowed = plugin<T>(self).allows(Case(*task), output_of(y, task->shape.parts)); });
    };
  }
  if constexpr (requires { &T::measure; }) {
    table.measure = [](auto self, auto task, auto theta, auto y, Ratio* ratios, auto error) {
      const ConstOutput output = output_of(y, task->shape.parts);
      return guarded(error, [&] { plugin<T>(self).measure(Case(*task), Scores(*theta), output, ratios); });
    };
  }
  if constexpr (requires { &T::remark; }) {
    table.remark = [](auto self, auto task, const char** text, auto error) {
      return guarded(error, [&] { *text = plugin<T>(self).remark(Case(*task)); });
    };
  }
  if constexpr (requires { &T::has_truth; }) {
    table.has_truth = [](auto self, auto example, int* has, auto error) {
      return guarded(error, [&] { *has = plugin<T>(self).has_truth(*example); });
    };
  }
  if constexpr (requires { &T::expected_terms; }) {
    table.expected_terms = [](auto self, auto task, auto marginals, std::size_t count, auto terms, auto error) {
      return guarded(error, [&] {
        const Case known(*task);
        for (const Marginal& marginal : std::span(marginals, count))
          plugin<T>(self).expected_terms(known, marginal, Terms(*terms));
      });
    };
  }
  if constexpr (requires { &T::is_antisymmetric; }) {
    table.is_antisymmetric = [](auto self, auto feature, int* is, auto error) {
      return guarded(error, [&] { *is = plugin<T>(self).is_antisymmetric(feature); });
    };
  }
  return table;
}

template <class T>
ssvm_loss loss_table() {
  ssvm_loss table{};
  table.size = sizeof table;
  table.is_signed = T::about.is_signed;
  table.implies = T::about.implies;
  table.open = Instance<T>::open;
  table.close = Instance<T>::close;
  table.value = [](auto self, auto task, auto y, double* loss, auto error) {
    return guarded(error, [&] { *loss = plugin<T>(self).value(Case(*task), output_of(y, task->shape.parts)); });
  };
  if constexpr (requires { &T::per_part; }) {
    table.per_part = [](auto self, auto task, ssvm_table costs, auto error) {
      return guarded(error, [&] {
        const Case known(*task);
        for (std::size_t part = 0; part < known.parts; ++part) {
          plugin<T>(self).per_part(known, part, std::span(Table(costs).row(part), known.states));
        }
      });
    };
  }
  if constexpr (requires { &T::by_mistakes; }) {
    table.by_mistakes = [](auto self, auto task, double* losses, auto error) {
      return guarded(error, [&] {
        const Case known(*task);
        for (std::size_t count = 0; count <= known.parts; ++count) {
          losses[count] = plugin<T>(self).by_mistakes(known, count);
        }
      });
    };
  }
  if constexpr (requires { &T::by_confusion; }) {
    table.by_confusion = [](auto self, auto task, ssvm_table losses, auto error) {
      return guarded(error, [&] { plugin<T>(self).by_confusion(Case(*task), Table(losses)); });
    };
  }
  if constexpr (requires { &T::of_scores; }) {
    table.of_scores = [](auto self, auto task, auto theta, double* loss, auto error) {
      return guarded(error, [&] { *loss = plugin<T>(self).of_scores(Case(*task), Scores(*theta)); });
    };
  }
  if constexpr (requires { &T::per_item; }) {
    table.per_item = [](auto self, auto task, double* costs, auto error) {
      return guarded(error, [&] { plugin<T>(self).per_item(Case(*task), std::span(costs, task->shape.states)); });
    };
  }
  if constexpr (requires { &T::by_counts; }) {
    table.by_counts = [](auto self, auto true_items, auto extra, auto missed, double* loss, auto error) {
      return guarded(error, [&] { *loss = plugin<T>(self).by_counts(true_items, extra, missed); });
    };
  }
  return table;
}

/// Searches take this as `Potentials`, or as itself to see θ too.
struct Query : Potentials {
  explicit Query(const ssvm_query& query) : Potentials(query.task, query.potentials), theta(query.scores) {}
  Scores theta;
};

// A bounded oracle's searches return their bound; the others return nothing.
template <class T, class Search>
int search(double* bound, ssvm_error* error, const Search& run) {
  return guarded(error, [&] {
    if constexpr (T::about.guarantee == SSVM_BOUNDED) {
      *bound = run();
    } else {
      run();
    }
  });
}

template <class T>
ssvm_oracle oracle_table() {
  ssvm_oracle table{};
  table.size = sizeof table;
  table.guarantee = T::about.guarantee;
  table.margin_forms = T::about.margin_forms;
  table.slack_forms = T::about.slack_forms;
  table.only_loss = T::about.only_loss;
  table.open = Instance<T>::open;
  table.close = Instance<T>::close;
  table.argmax = [](auto self, auto query, auto y, auto bound, auto error) {
    const Output output(y, query->task.shape.parts);
    const Query phi(*query);
    const auto call = [&](auto& room) -> decltype(plugin<T>(self).argmax(phi, room)) {
      return plugin<T>(self).argmax(phi, room);
    };
    return search<T>(bound, error, [&] { return fill(call, output); });
  };
  if constexpr (requires { &T::most_violated; }) {
    table.most_violated = [](auto self, auto query, auto violation, auto y, auto bound, auto error) {
      const Output output(y, query->task.shape.parts);
      const Query phi(*query);
      const Violation wanted(*violation);
      const auto call = [&](auto& room) -> decltype(plugin<T>(self).most_violated(phi, wanted, room)) {
        return plugin<T>(self).most_violated(phi, wanted, room);
      };
      return search<T>(bound, error, [&] { return fill(call, output); });
    };
  }
  if constexpr (requires { &T::best_outputs; }) {
    table.best_outputs = [](auto self, auto query, std::size_t wanted, auto y, std::size_t* found, auto error) {
      return guarded(error, [&] {
        *found = plugin<T>(self).best_outputs(Query(*query), Output(y, wanted * query->task.shape.parts));
      });
    };
  }
  if constexpr (requires { &T::max_marginals; }) {
    table.max_marginals = [](auto self, auto query, ssvm_table scores, auto error) {
      return guarded(error, [&] { plugin<T>(self).max_marginals(Query(*query), Table(scores)); });
    };
  }
  if constexpr (requires { &T::allows; }) {
    table.allows = [](auto self, auto query, auto y, int* allowed, auto error) {
      const Case task(query->task);
      return guarded(error, [&] { *allowed = plugin<T>(self).allows(task, output_of(y, task.parts)); });
    };
  }
  if constexpr (requires { &T::marginals; }) {
    table.marginals = [](auto self, auto query, auto tables, double* log_partition, auto error) {
      return guarded(
          error, [&] { *log_partition = plugin<T>(self).marginals(Query(*query), Potentials(query->task, *tables)); });
    };
  }
  if constexpr (requires { &T::effort; }) {
    table.effort = [](auto self, auto shape, double* operations, auto error) {
      return guarded(error, [&] { *operations = plugin<T>(self).effort(*shape); });
    };
  }
  return table;
}

/// An open kernel, with what it keeps of its examples.
template <class T>
struct OpenKernel {
  explicit OpenKernel(const Setup& setup) : kernel(Instance<T>::make(setup)) {}

  static const T& at(const void* self) { return plugin<OpenKernel>(self).kernel; }

  void fill(const Tile& tile) const {
    if constexpr (requires { &T::fill; }) {
      kernel.fill(tile);
    } else {
      pairs.fill(kernel, tile);
    }
  }

  T kernel;
  Pairwise<T> pairs;
};

template <class T>
ssvm_kernel kernel_table() {
  using Open = OpenKernel<T>;
  ssvm_kernel table{};
  table.size = sizeof table;
  table.start = T::about.start;
  table.is_proven = T::about.is_proven;
  table.needs_nonnegative = T::about.needs_nonnegative;
  table.takes_text = TakesText<T>;
  table.is_cheap = T::about.is_cheap;
  table.open = Instance<Open>::open;
  table.close = Instance<Open>::close;
  table.fill = [](auto self, auto tile, auto error) { return guarded(error, [&] { plugin<Open>(self).fill(*tile); }); };
  if constexpr (requires { &T::distance; }) {
    table.distance = [](auto self, Row a, Row b, double* distance, auto error) {
      return guarded(error, [&] { *distance = Open::at(self).distance(a, b); });
    };
  }
  if constexpr (requires { &T::conditioning; }) {
    table.conditioning = [](auto self, Conditioning* conditioning, auto error) {
      return guarded(error, [&] { *conditioning = Open::at(self).conditioning(); });
    };
  }
  return table;
}

/// A plugin of any kind.
struct Export {
  Export(const ssvm_plugin& declared, const ssvm_kernel* table = nullptr) : plugin(declared), kernel(table) {}

  ssvm_plugin plugin;
  const ssvm_kernel* kernel;
};

struct Exports {
  Exports(std::initializer_list<Export> all) {
    for (const Export& one : all) {
      plugins.push_back(one.plugin);
      kernels.push_back(one.kernel);
    }
    library = {SSVM_ABI_VERSION, plugins.size(), plugins.data()};
  }

  std::vector<ssvm_plugin> plugins;
  std::vector<const ssvm_kernel*> kernels;
  ssvm_library library{};
};

inline ssvm_plugin describe(const About& about, const ssvm_features* features, const ssvm_loss* loss,
                            const ssvm_oracle* oracle) {
  return {about.name, about.version, about.help, about.structures, about.options.size(), about.options.data(),
          features,   loss,          oracle};
}

}  // namespace detail

using detail::Query;

template <class T>
ssvm_plugin features() {
  static const ssvm_features table = detail::features_table<T>();
  return detail::describe(T::about, &table, nullptr, nullptr);
}

template <class T>
ssvm_plugin loss() {
  static const ssvm_loss table = detail::loss_table<T>();
  return detail::describe(T::about, nullptr, &table, nullptr);
}

template <class T>
ssvm_plugin oracle() {
  static const ssvm_oracle table = detail::oracle_table<T>();
  return detail::describe(T::about, nullptr, nullptr, &table);
}

template <class T>
detail::Export kernel() {
  static const ssvm_kernel table = detail::kernel_table<T>();
  return {detail::describe(T::about, nullptr, nullptr, nullptr), &table};
}

}  // namespace ssvm

/// Defines the library's entry points for one or more plugins.
#define SSVM_EXPORT(...)                                                          \
  static const ssvm::detail::Exports& ssvm_exports() {                            \
    static const ssvm::detail::Exports exports{__VA_ARGS__};                      \
    return exports;                                                               \
  }                                                                               \
  extern "C" const ssvm_library* ssvm_entry() { return &ssvm_exports().library; } \
  extern "C" const ssvm_kernel* ssvm_kernel_entry(std::size_t index) { return ssvm_exports().kernels[index]; }
