# A method in R: the sva package itself, to compare with ccbench's `sva` on the same data.
suppressPackageStartupMessages(library(sva))

fit <- function(Y, x, covariates, k, iterations = 5) {
  if (k == 0) return(list(factors = NULL))
  null <- cbind(rep(1, nrow(Y)), covariates)
  capture.output(found <- sva(t(Y), cbind(null, x), null, n.sv = k, B = iterations))
  list(factors = found$sv)
}
