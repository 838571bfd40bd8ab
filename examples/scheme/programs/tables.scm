;;; Weak tables and symbols: entries go with their keys, and so do symbols that nothing refers to.

(define (name number) (string->symbol (string-append "name-" (number->string number))))

;; Each value refers to its own key, which a table of weak references would never let go.
(define (fill-and-keep-a-tenth table)
  (fold (lambda (number kept)
          (let ((key (name number)))
            (weak-table-set! table key (cons key number))
            (if (= (remainder number 10) 0) (cons key kept) kept)))
        '()
        (iota 2000)))

(define (entries-go-with-their-keys)
  (let* ((table (make-weak-table))
         (kept (fill-and-keep-a-tenth table)))
    (collect)
    (check (weak-table-count table) (length kept))
    (check (weak-table-ref table (name 1990) #f) (cons (car kept) 1990))
    (check (weak-table-ref table (name 1991) 'gone) 'gone)))

;; Only the entry before it holds each key.
(define (chain! table key links)
  (when (> links 0)
    (let ((next (list links)))
      (weak-table-set! table key next)
      (chain! table next (- links 1)))))

(define (a-chain-lives-as-long-as-its-head)
  (let ((table (make-weak-table)) (head (list 'head)))
    (chain! table head 1000)
    (collect)
    (check (weak-table-count table) 1000)
    (set! head #f)
    (collect)
    (check (weak-table-count table) 0)))

(repeat (lambda () (entries-go-with-their-keys) (a-chain-lives-as-long-as-its-head)))
