#pragma once

#include <initializer_list>
#include <string>

#include <dlfcn.h>

#include "qapx/core/portable/detail/dense.hpp"

namespace qapx::detail {

/// A library that is loaded at run time, and stays loaded until the process ends.
class SharedLibrary {
 public:
  /// Loads the first of `names` that the loader finds.
  SharedLibrary(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (handle_ == nullptr) handle_ = ::dlopen(name, RTLD_NOW);
    }
    if (handle_ == nullptr) {
      throw LibraryMissing(std::string(*names.begin()) + " cannot be loaded; see LD_LIBRARY_PATH");
    }
  }

  /// A function whose type follows from the pointer that it initialises.
  struct Symbol {
    void* address;

    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  Symbol operator[](const char* name) const {
    void* const address = ::dlsym(handle_, name);
    if (address == nullptr) throw LibraryMissing(::dlerror());
    return {address};
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace qapx::detail
