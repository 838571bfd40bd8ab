;;; Threads pass lists and symbols through a bounded channel, so objects move while others wait for them.

;; A channel is (count . messages).
(define (when-ready channel ready? change!)
  (with-lock channel
             (lambda ()
               (let loop () (when (not (ready? (car channel))) (wait! channel) (loop)))
               (notify-all! channel)
               (change!))))

(define (send! channel message)
  (when-ready channel
              (lambda (count) (< count 16))
              (lambda ()
                (set-car! channel (+ (car channel) 1))
                (set-cdr! channel (cons message (cdr channel))))))

(define (receive! channel)
  (when-ready channel
              (lambda (count) (> count 0))
              (lambda ()
                (let ((message (cadr channel)))
                  (set-car! channel (- (car channel) 1))
                  (set-cdr! channel (cddr channel))
                  message))))

(define (label size) (string->symbol (number->string size)))

(define (produce channel)
  (for-each (lambda (size) (send! channel (cons (label size) (iota size)))) (iota 120)))

(define (consume channel)
  (fold (lambda (turn total)
          (let ((message (receive! channel)))
            (check (car message) (label (length (cdr message))))
            (fold + total (cdr message))))
        0
        (iota 120)))

;; The sums of (iota 0) to (iota 119) add up to 120*119*118/6.
(repeat (lambda ()
          (let* ((channel (list 0))
                 (start (lambda (work) (map (lambda (i) (spawn (lambda () (work channel)))) (iota 3))))
                 (producers (start produce))
                 (consumers (start consume)))
            (for-each join producers)
            (check (fold + 0 (map join consumers)) (* 3 20 119 118)))))
