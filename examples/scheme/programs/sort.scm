;;; A merge sort that relinks its pairs: stores into old objects, and a deep stack of roots.

(define (merge! left right)
  (let ((head (cons #f '())))
    (let loop ((last head) (left left) (right right))
      (cond ((null? left) (set-cdr! last right))
            ((null? right) (set-cdr! last left))
            ((< (car right) (car left)) (set-cdr! last right) (loop right left (cdr right)))
            (else (set-cdr! last left) (loop left (cdr left) right))))
    (cdr head)))

(define (drop l count) (if (= count 0) l (drop (cdr l) (- count 1))))

(define (sort! l count)
  (if (< count 2)
      l
      (let* ((half (quotient count 2))
             (middle (drop l (- half 1)))
             (back (cdr middle)))
        (set-cdr! middle '())
        (merge! (sort! l half) (sort! back (- count half))))))

;; The size is prime, so the multiples of a step are a permutation.
(define size 5003)

(define (shuffled from)
  (if (= from size) '() (cons (remainder (* from 1777) size) (shuffled (+ from 1)))))

(repeat (lambda () (check (sort! (shuffled 0) size) (iota size))))
