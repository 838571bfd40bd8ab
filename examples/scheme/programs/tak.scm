;;; Takeuchi's function, directly and in continuation-passing style: frames and closures that die at once.

(define (tak x y z)
  (if (< y x)
      (tak (tak (- x 1) y z) (tak (- y 1) z x) (tak (- z 1) x y))
      z))

(define (tak-then x y z continue)
  (if (< y x)
      (tak-then (- x 1) y z
                (lambda (a)
                  (tak-then (- y 1) z x
                            (lambda (b)
                              (tak-then (- z 1) x y (lambda (c) (tak-then a b c continue)))))))
      (continue z)))

(repeat (lambda ()
          (check (tak 18 12 6) 7)
          (check (tak-then 18 12 6 (lambda (result) result)) 7)))
