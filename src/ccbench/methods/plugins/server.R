# Holds a plug-in's script and answers r_session.py. A request is the length of some R code, that code, and
# the arrays that it reads. A reply is a list's names, then each part's shape and numbers, or its strings.

# Kept out of the global environment, which is the script's to fill or clear.
local(envir = attach(NULL, name = "ccbench"), {
  .ccbench <- local(envir = new.env(parent = baseenv()), {
    pipes <- Sys.getenv(c("CCBENCH_REQUESTS", "CCBENCH_REPLIES"), names = FALSE)
    script <- Sys.getenv("CCBENCH_SCRIPT")
    name <- Sys.getenv("CCBENCH_FUNCTION")
    answers <- c("factors", "p", "effect", "se", "statistic")

    # Each message opens its pipe anew, in case the script has closed all connections.
    request <- function() {
      input <- file(pipes[1], "rb", raw = TRUE)
      on.exit(close(input))
      size <- readBin(input, "integer")
      if (length(size) == 0) quit(save = "no")
      read_array <- function(shape, is_logical) {
        values <- readBin(input, "double", prod(shape))
        if (is_logical) values <- values != 0
        if (length(shape) > 1) dim(values) <- shape
        values
      }
      eval(parse(text = rawToChar(readBin(input, "raw", size)), encoding = "UTF-8"))
    }

    reply <- function(parts) {
      force(parts)
      output <- file(pipes[2], "wb", raw = TRUE)
      on.exit(close(output))
      write_texts <- function(texts) {
        writeBin(length(texts), output)
        for (bytes in lapply(enc2utf8(as.character(texts)), charToRaw)) {
          writeBin(length(bytes), output)
          writeBin(bytes, output)
        }
      }
      write_texts(names(parts))
      for (part in parts) {
        shape <- if (!is.numeric(part)) integer() else if (is.null(dim(part))) length(part) else dim(part)
        writeBin(c(length(shape), shape), output)
        if (is.numeric(part)) writeBin(as.double(part), output) else write_texts(part)
      }
    }

    as_numbers <- function(part) {
      if (is.data.frame(part) || isS4(part)) part <- as.matrix(part)
      if (is.logical(part)) part + 0 else if (is.null(part)) numeric() else if (is.numeric(part)) part else "?"
    }

    cpu_seconds <- function() sum(proc.time()[-3], na.rm = TRUE)

    answer <- function(fit, arguments) {
      # As symbols, so that an error's call does not spell out the matrix.
      symbols <- sapply(names(arguments), as.name, simplify = FALSE)
      if (!all(names(symbols)[1:4] %in% names(formals(fit)))) names(symbols)[1:4] <- ""
      result <- do.call(fit, symbols, envir = list2env(arguments, parent = globalenv()))
      if (!is.list(result) || !any(c("factors", "p") %in% names(result))) {
        found <- if (is.list(result)) paste0("list(", toString(names(result)), ")") else class(result)[1]
        stop("it returned ", found, ", and not list(factors = ...) or list(p = ..., effect = ...)")
      }
      parts <- as.list(result)[intersect(answers, names(result))]
      only_factors <- is.null(parts[["p"]])
      lapply(parts[!vapply(parts, is.null, NA) | (only_factors & names(parts) == "factors")], as_numbers)
    }

    serve <- function() {
      fit <- get0(name, globalenv(), mode = "function", inherits = FALSE)
      if (is.null(fit)) stop("it defines no function ", name, call. = FALSE)
      options(error = NULL)
      reply(list(parameters = names(formals(fit))))
      repeat {
        given <- request()
        set.seed(given$seed)
        start <- cpu_seconds()
        parts <- tryCatch(answer(fit, given$arguments), error = function(e) list(.error = conditionMessage(e)))
        reply(c(parts, .seconds = cpu_seconds() - start))
      }
    }

    # A relative path that is not in the working directory is looked for beside the script.
    beside_script <- function(original) {
      function(file, ...) {
        call <- match.call()
        call[[1]] <- original
        if (!missing(file) && is.character(file)) {
          beside <- file.path(dirname(script), file)
          call$file <- if (!file.exists(file) && file.exists(beside)) beside else file
        }
        invisible(eval(call, parent.frame()))
      }
    }

    options(warn = 1, error = function() {
      reply(list(.error = geterrmessage()))
      quit(save = "no", status = 1)
    })
    environment()
  })
  source <- .ccbench$beside_script(quote(base::source))
  sys.source <- .ccbench$beside_script(quote(base::sys.source))
})

# At the top level, where a script expects to find its own path in sys.frame(1)$ofile.
base::source(.ccbench$script)
.ccbench$serve()
