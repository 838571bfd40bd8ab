;;; A search tree that is never changed, only copied along one path. Recent versions are kept in a vector, so
;;; nodes live for a while and then die, scattered among those that later versions share.

(define (insert tree key)
  (cond ((not tree) (vector #f key (number->string key) #f))
        ((< key (vector-ref tree 1)) (with-children tree (insert (vector-ref tree 0) key) (vector-ref tree 3)))
        (else (with-children tree (vector-ref tree 0) (insert (vector-ref tree 3) key)))))

(define (with-children tree left right) (vector left (vector-ref tree 1) (vector-ref tree 2) right))

(define (checked-size tree)
  (cond ((not tree) 0)
        (else (check (vector-ref tree 2) (number->string (vector-ref tree 1)))
              (+ 1 (checked-size (vector-ref tree 0)) (checked-size (vector-ref tree 3))))))

(define size 3000)
(define history (make-vector size #f))

(repeat (lambda ()
          (let loop ((i 0) (key 1) (tree #f))
            (when (< i size)
              (vector-set! history i tree)
              (loop (+ i 1) (remainder (* key 48271) 2147483647) (insert tree key))))
          (for-each (lambda (i) (check (checked-size (vector-ref history i)) i)) (list 1 1000 (- size 1)))))
