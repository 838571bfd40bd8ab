;;; Symbolic derivatives: trees of pairs and symbols that share their parts.

(define (derive e)
  (cond ((eq? e 'x) 1)
        ((not (pair? e)) 0)
        ((eq? (car e) '+) (cons '+ (map derive (cdr e))))
        (else (list '+ (list '* (derive (cadr e)) (caddr e)) (list '* (cadr e) (derive (caddr e)))))))

(define (value-at x e)
  (cond ((eq? e 'x) x)
        ((number? e) e)
        (else (apply (if (eq? (car e) '+) + *) (map (lambda (part) (value-at x part)) (cdr e))))))

(define (power e n) (if (= n 1) e (list '* e (power e (- n 1)))))

;; The fourth derivative of (2x+1)^7 is 7*6*5*4 * 2^4 * (2x+1)^3.
(repeat (lambda ()
          (check (value-at 2 (derive (derive (derive (derive (power '(+ x x 1) 7))))))
                 (* 7 6 5 4 16 125))))
